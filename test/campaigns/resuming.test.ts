import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startEndpoint, type Endpoint, type SeenRequest } from '../support/endpoint';
import { bash, stepOf } from '../support/learner';
import { Project, until } from '../support/project';
import { writeTask } from '../support/tasks';

/** Passes only if every earlier command, and the shell's state, is there when the last one runs. */
const COMMANDS = ['mkdir part && cd part && word=hel', 'echo -n $word > half', 'echo $(cat half)lo > /app/answer.txt'];
const inSteps = (request: SeenRequest) =>
  stepOf(request) < COMMANDS.length ? bash(COMMANDS[stepOf(request)]) : 'Done.';

function prepare(project: Project, endpoint: Endpoint, rest = {}) {
  writeTask(project.path('tasks', 'one'));
  project.writeCampaign({
    models: { small: { model: 'scripted', baseUrl: endpoint.url } },
    tasks: ['tasks'],
    experiments: [{ kind: 'evaluate', executors: ['small'] }],
    ...rest,
  });
}

const stepsAsked = (endpoint: Endpoint) => endpoint.requests.map(stepOf).sort();
const outcomes = async (project: Project) => (await project.rows()).map(({ score, steps }) => ({ score, steps }));
const BOTH_PASS = [
  { score: 1, steps: 4 },
  { score: 1, steps: 4 },
];

it('goes on inside a rollout after a SIGKILL, and asks for no stored reply again', async () => {
  let hang = true;
  await using endpoint = await startEndpoint((request) =>
    hang && stepOf(request) === 2 ? { fault: 'stall' } : inSteps(request),
  );
  await using project = new Project();
  prepare(project, endpoint);
  const first = project.start(['run', 'campaign.yaml']);
  await until('both rollouts wait for their third reply', () => endpoint.requests.length === 6);
  first.kill('SIGKILL');
  await first.ended;
  hang = false;
  await project.succeed('run', 'campaign.yaml');
  expect(await outcomes(project)).toEqual(BOTH_PASS);
  expect(stepsAsked(endpoint)).toEqual([0, 0, 1, 1, 2, 2, 2, 2, 3, 3]);
});

it('stores the replies on their way at Ctrl-C, and the same command goes on at a new address', async () => {
  let interrupted = false;
  await using endpoint = await startEndpoint(async (request) => {
    if (stepOf(request) === 1) await until('Ctrl-C has been seen', () => interrupted);
    return inSteps(request);
  });
  await using project = new Project();
  prepare(project, endpoint);
  const first = project.start(['run', 'campaign.yaml']);
  await until('both rollouts wait for their second reply', () => endpoint.requests.length === 4);
  first.kill('SIGINT');
  await until('it is stopping', () => first.stderr().includes('Stopping'));
  await sleep(300);
  interrupted = true;
  expect(await first.ended).toMatchObject({ code: 130, stderr: expect.stringContaining('nothing lost') });

  await using moved = await startEndpoint(inSteps);
  prepare(project, moved);
  await project.succeed('run', 'campaign.yaml');
  expect(await outcomes(project)).toEqual(BOTH_PASS);
  expect([stepsAsked(endpoint), stepsAsked(moved)]).toEqual([
    [0, 0, 1, 1],
    [2, 2, 3, 3],
  ]);
});

it('waits out an outage of one model, says so, and lets another model go on in the one container', async () => {
  let down = true;
  await using failing = await startEndpoint((request) =>
    down && (request.check || stepOf(request) > 0) ? { status: 503 } : inSteps(request),
  );
  await using sound = await startEndpoint(inSteps);
  await using project = new Project({ SKILLFIT_CONTAINERS: '1' });
  prepare(project, failing, {
    models: { failing: { model: 'scripted', baseUrl: failing.url }, sound: { model: 'scripted', baseUrl: sound.url } },
    experiments: [{ kind: 'evaluate', executors: ['failing', 'sound'] }],
  });
  expect(await project.succeed('run', 'campaign.yaml', '--detach')).toBe('campaign\n');
  const status = await until('only the failing model is left', async () => {
    const now = await project.status();
    return now.scored === 2 && now.waiting.length > 0 && now;
  });
  expect(status).toMatchObject({
    state: 'running',
    unscored: 0,
    waiting: [{ kind: 'passing', reason: expect.stringContaining(String(failing.port)) }],
  });
  down = false;
  await project.succeed('run', 'campaign.yaml');
  expect(await outcomes(project)).toEqual([...BOTH_PASS, ...BOTH_PASS]);
});

it('exits 1 while a score is damaged, and makes it again from the journal once it is deleted', async () => {
  await using endpoint = await startEndpoint(inSteps);
  await using project = new Project();
  prepare(project, endpoint);
  await project.succeed('run', 'campaign.yaml');
  const folder = join(project.home, 'store/campaigns/campaign/scored');
  const record = join(folder, readdirSync(folder)[0]);
  writeFileSync(record, '{');
  expect(await project.run('run', 'campaign.yaml')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Damaged records'),
  });
  rmSync(record);
  await project.succeed('run', 'campaign.yaml');
  expect(await outcomes(project)).toEqual(BOTH_PASS);
  expect(endpoint.requests).toHaveLength(8);
});
