import { grow } from '../../../activities/planning/growth';
import { sha256 } from '../../../activities/store/blobs';
import { taskId } from '../../../activities/store/ids';
import { planOf } from '../../support/plans';

const small = { model: 'small', baseUrl: 'http://127.0.0.1:8000/v1' };
const plan = (experiment = {}, rest = {}, tasks = 3) =>
  planOf(
    {
      models: { small },
      experiments: [{ kind: 'evolve', executors: ['small'], arms: ['meta'], rounds: 2, ...experiment }],
      ...rest,
    },
    tasks,
  );
const ended = { running: false, failed: new Set<string>() };
const running = { ...ended, running: true };

it('takes a new address, key name, concurrency, price and budget while it runs', () => {
  const moved = {
    ...small,
    baseUrl: 'http://127.0.0.1:9000/v1',
    apiKeyEnv: 'KEY',
    concurrency: 2,
    price: { input: 1, output: 1 },
  };
  const next = plan({}, { models: { small: moved }, budget: { usd: 3 } });
  expect(grow(plan(), next, running).plan.campaign).toEqual(next.campaign);
});

it.each([
  ['experiments.evolve.rounds', plan({ rounds: 4 })],
  ['experiments.evolve.arms', plan({ arms: ['meta', 'no-meta'] })],
  ['models.big', plan({ executors: ['small', 'big'] }, { models: { small, big: 'ollama/big' } })],
  ['repeats', plan({}, { repeats: 2 })],
])('grows in %s only once it has ended', (key, next) => {
  expect(() => grow(plan(), next, running)).toThrow(`${key}: can grow once the campaign has ended`);
  expect(grow(plan(), next, ended).plan).toEqual(next);
});

it.each([
  ['experiments.evolve.rounds', plan({ rounds: 1 })],
  ['experiments.evolve.arms', plan({ arms: ['no-meta'] })],
  ['experiments.evolve.evidence', plan({ evidence: false })],
  ['models.small.params', plan({}, { models: { small: { ...small, params: { temperature: 0 } } } })],
  ['models.small.model', plan({}, { models: { small: { ...small, model: 'other' } } })],
  ['limits.steps', plan({}, { limits: { steps: 5 } })],
  ['sandbox.network', plan({}, { sandbox: { network: 'none' } })],
  ['agent', plan({}, { agent: 'openhands' })],
  ['tasks (tasks/task-2)', plan({}, {}, 2)],
])('never takes this change to %s', (key, next) => {
  expect(() => grow(plan(), next, ended)).toThrow(`${key}: differs`);
});

describe('a task that was edited on disk', () => {
  const edited = plan();
  edited.pairs[0].snapshot = sha256('edited');

  it('changes nothing in a running campaign', () => {
    expect(grow(plan(), edited, running)).toMatchObject({
      plan: { pairs: plan().pairs },
      unseen: ['tasks (tasks/task-0)'],
    });
  });

  it('is taken by an ended one only if it had failed its check', () => {
    expect(() => grow(plan(), edited, ended)).toThrow('task-0');
    expect(grow(plan(), edited, { ...ended, failed: new Set([taskId(edited.pairs[0])]) }).plan.pairs).toEqual(
      edited.pairs,
    );
  });
});

it('gives fit neither more rounds nor more tasks after its held-out results were seen', () => {
  const fit = (rounds: number, tasks: number) =>
    planOf({ skill: 'skill', experiments: [{ kind: 'fit', executor: 'small', rounds }] }, tasks);
  expect(() => grow(fit(2, 4), fit(3, 4), ended)).toThrow('experiments.fit.rounds');
  expect(() => grow(fit(2, 4), fit(2, 5), ended)).toThrow('the split of fit');
});
