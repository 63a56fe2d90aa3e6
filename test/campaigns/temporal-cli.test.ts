import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { freePort } from '../../workers/embedded/ports';
import { startEndpoint, type Endpoint } from '../support/endpoint';
import { HINT, learner } from '../support/learner';
import { Project, until, type Started } from '../support/project';
import { INSTRUCTION, writeSkill, writeTask } from '../support/tasks';
import { startTemporal, type TestTemporal } from '../support/temporal';

describe("with a server and a worker of one's own", () => {
  let server: TestTemporal;
  let endpoint: Endpoint;
  let project: Project;
  let worker: Started;
  let metrics: string;
  let answering = true;

  const temporal = async (...args: string[]) =>
    (await promisify(execFile)('temporal', ['workflow', ...args, '--address', server.address, '--output', 'json']))
      .stdout;
  const progress = async (id: string) =>
    JSON.parse(await temporal('query', '--workflow-id', id, '--name', 'progress')).queryResult[0];
  const campaign = (rest = {}) => ({
    models: { small: { model: 'scripted', baseUrl: endpoint.url, apiKeyEnv: 'WORKERS_KEY' } },
    tasks: [project.path('tasks')],
    experiments: [{ kind: 'evolve', executors: ['small'], arms: ['meta'], rounds: 1 }],
    ...rest,
  });
  const start = (id: string, input: object) => {
    writeFileSync(project.path('input.json'), JSON.stringify(input));
    return temporal(
      'start',
      '--type',
      'campaign',
      '--task-queue',
      'skillfit',
      '--workflow-id',
      id,
      '--input-file',
      project.path('input.json'),
    );
  };
  const result = (id: string) => server.client.workflow.getHandle(id).result();

  beforeAll(async () => {
    server = await startTemporal();
    endpoint = await startEndpoint(async (request) => {
      await until('the endpoint may answer', () => answering);
      return learner(request);
    });
    project = new Project(server.variables);
    writeTask(project.path('tasks', 'one'));
    metrics = `127.0.0.1:${await freePort()}`;
    worker = project.start(['worker', '--log-format', 'json', '--metrics', metrics], {
      WORKERS_KEY: 'only-the-worker-has-it',
    });
  });
  afterAll(async () => {
    await project[Symbol.asyncDispose]();
    await endpoint.stop();
    await server[Symbol.asyncDispose]();
  });

  it("Temporal's CLI starts, pauses, resumes and queries a campaign, which ends with a report", async () => {
    answering = false;
    await start('raw', campaign());
    await until('a rollout is under way', () => endpoint.requests.length > 0);
    await temporal('signal', '--workflow-id', 'raw', '--name', 'pause');
    await until('it is paused', async () => (await project.status('raw')).state === 'paused');
    expect(await progress('raw')).toEqual({ stage: 'running', paused: true, total: 3, scored: 0, unscored: 0 });
    answering = true;
    await temporal('signal', '--workflow-id', 'raw', '--name', 'resume');
    const summary = await result('raw');
    expect(summary).toMatchObject({ state: 'done', scored: 3, unscored: 0 });
    expect(existsSync(summary.report)).toBe(true);
    const [{ benchmark }] = await project.rows('raw');
    expect(await result(`raw/evolve/small/${benchmark}/one/meta`)).toEqual([{ round: 1, gate: 'accepted', score: 1 }]);
  });

  it("Temporal's CLI cancels one, whose calls are then dropped", async () => {
    answering = false;
    await start('cancelled', campaign());
    await until('a call is on its way', () => endpoint.inFlight > 0);
    await temporal('cancel', '--workflow-id', 'cancelled');
    await expect(result('cancelled')).rejects.toThrow(/cancel/i);
    await until('the call is dropped', () => endpoint.inFlight === 0);
    answering = true;
    expect(await project.status('cancelled')).toMatchObject({ state: 'cancelled', scored: 0, unscored: 0 });
  });

  it("Temporal's CLI starts a `fit`, whose winner `export` then writes", async () => {
    for (const name of ['a', 'b'])
      writeTask(project.path('family', name), { 'instruction.md': `${INSTRUCTION} ${name}` });
    const experiments = [{ kind: 'fit', executor: 'small', trials: 1 }];
    await start(
      'fit',
      campaign({ tasks: [project.path('family')], skill: writeSkill(project.path('greeting')), experiments }),
    );
    expect(await result('fit')).toMatchObject({ state: 'done', scored: 5, unscored: 0 });
    await project.succeed('export', 'fit', '--format', 'skills', '--out', 'skills');
    const files = readdirSync(project.path('skills'), { recursive: true, encoding: 'utf8' });
    const texts = files
      .filter((file) => file.endsWith('SKILL.md'))
      .map((file) => readFileSync(project.path('skills', file), 'utf8'));
    expect(texts).toContainEqual(expect.stringContaining(HINT));
  });

  it('a bad input fails the workflow with the reason', async () => {
    await start('bad', campaign({ repeats: 0 }));
    await expect(result('bad')).rejects.toMatchObject({
      cause: { cause: { message: expect.stringContaining('repeats: must be at least 1') } },
    });
  });

  it('`run` leaves the work and the key to the worker, and passes on what the worker refuses', async () => {
    project.writeCampaign(
      campaign({ models: { small: { model: 'scripted', baseUrl: endpoint.url, apiKeyEnv: 'NOBODYS_KEY' } } }),
    );
    expect(await project.run('run', 'campaign.yaml')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('NOBODYS_KEY'),
    });
    project.writeCampaign(campaign());
    await project.succeed('run', 'campaign.yaml');
    expect((await project.rows()).map(({ score }) => score)).toEqual([0, 0, 1]);
  });

  it('the worker serves metrics, logs in JSON, and ends cleanly on SIGTERM', async () => {
    expect(await (await fetch(`http://${metrics}/metrics`)).text()).toContain('temporal_activity_execution_latency');
    worker.kill('SIGTERM');
    const { code, stderr } = await worker.ended;
    expect(code).toBe(0);
    const messages = stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).msg);
    expect(messages).toContainEqual(expect.stringContaining('Draining'));
  });
});
