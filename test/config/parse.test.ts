import fc from 'fast-check';
import { InputError } from '../../config/faults';
import { parseCampaign } from '../../config/parse';

const valid = {
  models: { qwen: 'ollama/qwen3' },
  tasks: ['tasks'],
  experiments: [{ kind: 'evolve', executors: ['qwen'] }],
};
const evolve = (changes: object) => ({ experiments: [{ ...valid.experiments[0], ...changes }] });

it('fills in the defaults, and takes its own result as input', () => {
  const campaign = parseCampaign(valid);
  expect(campaign).toMatchObject({
    repeats: 1,
    gate: 'standard',
    limits: { steps: 100 },
    experiments: [{ name: 'evolve', rounds: 5, arms: ['meta', 'no-meta'] }],
  });
  expect(parseCampaign(JSON.parse(JSON.stringify(campaign)))).toEqual(campaign);
});

it("names a maker's key only for the maker's own address", () => {
  const { models } = parseCampaign({
    ...valid,
    models: {
      qwen: { model: 'q', baseUrl: 'http://127.0.0.1:8000/v1' },
      gpt: { model: 'g' },
      kimi: 'openrouter/moonshotai/kimi-k3',
    },
  });
  expect(models.qwen.apiKeyEnv).toBeUndefined();
  expect(models.gpt.apiKeyEnv).toBe('OPENAI_API_KEY');
  expect(models.kimi).toMatchObject({ model: 'moonshotai/kimi-k3', apiKeyEnv: 'OPENROUTER_API_KEY' });
});

it.each([
  [{ experimnets: [] }, 'unknown key experimnets. Did you mean experiments? Allowed: name, models'],
  [{ models: { qwen: { model: 'q', base_url: 'x' } } }, 'models.qwen: unknown key base_url. Did you mean baseUrl?'],
  [{ models: { qwen: { model: 'q', concurrency: 'many' } } }, 'models.qwen.concurrency: must be a number'],
  [{ models: { qwen: 'qwen3' } }, 'models.qwen: must be provider/model'],
  [
    { models: { qwen: { model: 'q', baseUrl: 'localhost:8000' } } },
    'models.qwen.baseUrl: must be a URL that starts with http',
  ],
  [evolve({ rounds: 0 }), 'experiments[0].rounds: must be at least 1'],
  [evolve({ kind: 'evolv' }), 'experiments[0].kind: cannot be evolv. Did you mean evolve?'],
  [evolve({ executors: ['qwn'] }), 'experiments[0].executors: there is no model named qwn. Did you mean qwen?'],
  [evolve({ executors: 'qwen' }), 'experiments[0].executors: must be a list'],
  [evolve({ arms: ['nometa'] }), 'no rewriting arm named nometa. Did you mean no-meta?'],
  [{ experiments: [valid.experiments[0], valid.experiments[0]] }, 'another experiment is named evolve'],
  [{ agent: 'aider' }, 'agent: cannot be aider. Allowed: '],
  [{ agent: 'open' }, 'agent: cannot be open. Did you mean openhands?'],
  [{ agent: 'claude' }, 'agent: cannot be claude. Did you mean claude-code?'],
  [{ budget: { usd: 5 } }, 'models.qwen.price: is missing'],
  [
    { agent: 'openhands', models: { qwen: { model: 'q', toolCalls: 'text' } } },
    'models.qwen.toolCalls: cannot be text',
  ],
  [{ tasks: undefined }, 'tasks: is missing'],
  [{ arms: { meta: 'mine.md' } }, 'arms.meta: is a built-in arm'],
])('refuses %j by its key', (changes, message) => {
  expect(() => parseCampaign({ ...valid, ...changes }, 'my.yaml')).toThrow('my.yaml is not a valid campaign');
  expect(() => parseCampaign({ ...valid, ...changes })).toThrow(message);
});

it.each([
  { apiKeyEnv: 'sk-secret-1' },
  { apiKey: 'sk-secret-1' },
  { baseUrl: 'https://me:sk-secret-1@example.org/v1' },
  { baseUrl: 'https://example.org/v1?key=sk-secret-1' },
])('refuses a key written into the campaign as %j, and does not repeat it', (written) => {
  const parse = () => parseCampaign({ ...valid, models: { qwen: { model: 'q', ...written } } });
  expect(parse).toThrow(InputError);
  expect(parse).not.toThrow('sk-secret-1');
});

it('answers any value under any key with a campaign or an InputError', () => {
  const keys = fc.constantFrom(
    'models',
    'tasks',
    'experiments',
    'arms',
    'agent',
    'limits',
    'budget',
    'sandbox',
    'judge',
    'name',
  );
  fc.assert(
    fc.property(keys, fc.jsonValue(), (key, value) => {
      try {
        expect(parseCampaign({ ...valid, [key]: value }).experiments).not.toHaveLength(0);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
    { numRuns: 500 },
  );
});
