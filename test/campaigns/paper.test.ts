import { writeFileSync } from 'node:fs';
import { startEndpoint, type SeenRequest } from '../support/endpoint';
import { addLine, bash, HINT, isRewrite, learner, stepOf } from '../support/learner';
import { Project } from '../support/project';
import { INSTRUCTION, SOLUTION, writeTask } from '../support/tasks';

const OWN_PROMPT = 'You shorten skills.';

/** The big model passes with any skill, and passes the easy task with none. The small one needs the hint. */
function tiers(request: SeenRequest) {
  const prompt = request.messages[0].text;
  if (request.model === 'labeller')
    return 'Why: It wrote capitals.\nMode: IF\nStep: 1\nQuote: Write the greeting to the file that the task names.';
  if (isRewrite(request))
    return request.system.startsWith(OWN_PROMPT) ? addLine(request, 'Be brief.') : learner(request);
  const passes = prompt.includes('Easy.') || (request.model === 'big' && prompt.includes('# Greeting'));
  return passes && stepOf(request) === 0 ? bash(SOLUTION) : learner(request);
}

it("runs the paper's sequence: evaluate, select, adapt, evolve", async () => {
  await using endpoint = await startEndpoint(tiers);
  await using project = new Project();
  writeTask(project.path('tasks', 'sensitive'));
  writeTask(project.path('tasks', 'easy'), { 'instruction.md': `${INSTRUCTION} Easy.` });
  const server = ['--base-url', endpoint.url];
  const table = async (id: string) =>
    (await project.rows(id))
      .map(({ executor, rewriter, arm, round, score }) => `${executor} ${rewriter} ${arm} ${round}: ${score}`)
      .sort();

  await project.succeed('evaluate', 'tasks', '--executor', 'big,middling,small', ...server, '--id', 'screening');
  const suite = await project.succeed(
    'select',
    'screening',
    '--frontier',
    'big',
    '--moderate',
    'middling',
    '--weak',
    'small',
  );
  expect(JSON.parse(suite).pairs.map(({ task }) => task)).toEqual(['sensitive']);
  writeFileSync(project.path('selected.json'), suite);

  writeFileSync(project.path('own.md'), OWN_PROMPT);
  project.writeCampaign({
    name: 'one-shot',
    models: Object.fromEntries(
      ['big', 'small', 'tiny', 'labeller'].map((model) => [model, { model, baseUrl: endpoint.url }]),
    ),
    tasks: ['selected.json'],
    arms: { own: 'own.md' },
    diagnoser: 'labeller',
    experiments: [{ kind: 'adapt', executors: ['small', 'tiny'], rewriters: ['big', 'self'], arms: ['meta', 'own'] }],
  });
  await project.succeed('run', 'campaign.yaml');
  const rewrites = endpoint.requests.filter(isRewrite);
  expect(rewrites.map(({ model }) => model).sort()).toEqual(['big', 'big', 'small', 'small', 'tiny', 'tiny']);
  expect(new Set(rewrites.map(({ messages }) => messages[0].text)).size).toBe(1);
  expect((await table('one-shot')).filter((row) => row.startsWith('small'))).toEqual([
    'small big meta 1: 1',
    'small big own 1: 0',
    'small null baseline 1: 0',
    'small small meta 1: 1',
    'small small own 1: 0',
  ]);
  for (const row of await project.rows('one-shot'))
    expect(row.modelLabelledFailure).toBe(row.score === 0 ? 'IF' : null);

  const before = endpoint.requests.length;
  await project.succeed(
    'evolve',
    'selected.json',
    '--executor',
    'small',
    '--rewriter',
    'big',
    '--no-evidence',
    '--arms',
    'meta',
    '--rounds',
    '1',
    '--repeats',
    '2',
    ...server,
    '--id',
    'evolution',
  );
  expect((await table('evolution')).filter((row) => row.includes('meta'))).toEqual([
    'small big meta 1: 1',
    'small big meta 1: 1',
  ]);
  const blind = endpoint.requests.slice(before).filter(isRewrite);
  expect(blind.map(({ model, raw }) => [model, raw.includes('HELLO') || raw.includes(HINT)])).toEqual([
    ['big', false],
    ['big', false],
  ]);
}, 240_000);
