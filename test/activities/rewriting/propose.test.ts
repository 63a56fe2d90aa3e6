import { journaled } from '../../../activities/models/journaled';
import type { Model } from '../../../activities/models/model';
import { estimateTokens } from '../../../activities/models/tokens';
import { propose, SYSTEM_TOKENS, type ProposeInput } from '../../../activities/rewriting/propose';
import { Journal } from '../../../activities/store/journal';
import { MemoryStore } from '../../../activities/store/memory';
import { builtinArms } from '../../../config/experiment';
import { prompt } from '../../../config/prompts';
import {
  aBody,
  addFiles,
  aStep,
  aTask,
  block,
  inTurn,
  newBlobs,
  REJECTED,
  served,
  signal,
  tokensOf,
  withWindow,
} from '../../support/rewriting';

const SKILL = `---\nname: sums\n---\n\nSee [the rules](./docs/my%20rules.md), logo.png and \`run.sh\`.\n${'Add with care. '.repeat(200)}End.`;
const BUNDLE = {
  'sums/SKILL.md': SKILL,
  'sums/docs/my rules.md': 'Round last.',
  'sums/logo.png': '\0PNG',
  'sums/run.sh': 'echo run',
  'sums/un.sh': 'echo unlinked',
};
const REPLY = block('sums/SKILL.md', SKILL);
const toolset = {
  tools: [{ name: 'bash', description: 'Runs.', parameters: { type: 'object' } }, { name: 'Read' }],
  convention: null,
};
const checks = [
  { name: 'test_total', status: 'failed' as const, message: 'off by one' },
  { name: 'test_file', status: 'passed' as const, message: '' },
];
const short = { score: 0.5, body: aBody([aStep('ls', 'a.csv')], { output: '1 failed', checks }) };
const longSteps = Array.from({ length: 100 }, (_, at) => aStep('cat a', 'row\n'.repeat(999), { failed: at === 40 }));
const long = { score: 0, body: aBody(longSteps, { output: 'log\n'.repeat(9999), checks }) };
const withRollout = (rollout: ProposeInput['cases'][0]['rollout']) => ({ cases: [{ task: aTask(), rollout }] });

async function proposed(model: Model, overrides: Partial<ProposeInput> = {}, bundle: Record<string, string> = BUNDLE) {
  const blobs = newBlobs();
  const skill = await addFiles(blobs, bundle);
  return propose(
    { blobs, model, system: prompt('meta'), toolset, skill, general: false, ...withRollout(short), ...overrides },
    signal,
  );
}

test('the prompt holds the task, tools, skill, evidence, job and format in order, and nothing hidden', async () => {
  await using server = await served(inTurn({ text: REPLY, reasoning: 'Hmm.', model: 'served-1' }));
  const { exchange, spend, servedModel } = await proposed(server.model);
  const parts = [
    aTask().instruction,
    '{"type":"object"}',
    '- Read',
    'is not a tool',
    SKILL,
    '- sums/run.sh',
    'partial, with a score of 0.5',
    'a.csv',
    'test_total: off by one',
    'test_file',
    '1 failed',
    'Do not write expected values',
    '<<<NO_CHANGE>>>',
  ];
  const places = parts.map((part) => exchange.prompt.indexOf(part));
  expect(places).toEqual(places.filter((place) => place >= 0).sort((a, b) => a - b));
  expect(exchange.prompt).not.toMatch(/forty-two|Round last/);
  expect(server.prompts()).toEqual([exchange.prompt]);
  expect(exchange.evidence).toMatch(/^# The last attempt[^]*1 failed$/);
  expect(exchange).toMatchObject({
    shown: ['sums/SKILL.md'],
    replies: [{ text: REPLY, reasoning: 'Hmm.', cutOff: false }],
  });
  expect([spend.calls, servedModel]).toEqual([1, 'served-1']);
  expect(server.requests[0].body.max_tokens).toBeGreaterThan(SKILL.length / 2 + 8000);
});

test('with no rollout the prompt says so, and after an unscored one it gives the steps alone', async () => {
  await using server = await served(inTurn(REPLY));
  expect((await proposed(server.model, withRollout(null))).exchange).toMatchObject({
    evidence: '',
    prompt: expect.stringContaining('No attempt is shown'),
  });
  const { evidence } = (await proposed(server.model, withRollout({ ...short, score: null }))).exchange;
  expect(evidence).toMatch(/no verdict[^]*a\.csv/);
  expect(evidence).not.toMatch(/1 failed|test_total/);
});

test.each([4096, 8192, 32_768])('all arms get the same request, which fits a window of %d', async (contextWindow) => {
  await using server = await served(inTurn(REPLY), { contextWindow });
  for (const arm of builtinArms) await proposed(server.model, { system: prompt(arm), ...withRollout(long) });
  expect(new Set(server.prompts()).size).toBe(1);
  expect(server.requests.map(({ system }) => system)).toEqual(builtinArms.map(prompt));
  const [request] = server.requests;
  expect(tokensOf(request) + request.body.max_tokens).toBeLessThanOrEqual(contextWindow);
  expect(request.body.max_tokens).toBeGreaterThan(estimateTokens(SKILL));
  expect(request.messages[0].text).toContain(SKILL);
  expect(request.messages[0].text).toMatch(/Outcome: failed[^]*Step 41[^]*Step 100[^]*test_total/);
});

test('no built-in system prompt is larger than the room kept for one', () => {
  expect(Math.max(...builtinArms.map((arm) => estimateTokens(prompt(arm))))).toBeLessThanOrEqual(SYSTEM_TOKENS);
});

test('on overflow the evidence shrinks, no request is sent twice, and the exchange has the one that was answered', async () => {
  await using server = await served(withWindow(6000, REPLY));
  const { exchange } = await proposed(server.model, withRollout(long));
  expect(exchange.replies).toHaveLength(1);
  expect(exchange.prompt).toBe(server.prompts().at(-1));
  expect(exchange.evidence).toContain('Step 41');
  expect(new Set(server.requests.map(({ raw }) => raw)).size).toBe(server.requests.length);
});

test('a small server that counts the reply limit costs no evidence that fits', async () => {
  await using roomy = await served(inTurn(REPLY));
  await using small = await served(withWindow(4096, REPLY));
  expect((await proposed(small.model)).exchange).toEqual((await proposed(roomy.model)).exchange);
});

test('a skill that alone is too long gives no replies, and no call where the window is known', async () => {
  await using known = await served(inTurn(REPLY), { contextWindow: 1024 });
  expect(await proposed(known.model)).toMatchObject({
    exchange: { replies: [] },
    spend: { calls: 0 },
    servedModel: null,
  });
  expect(known.requests).toEqual([]);
  await using unknown = await served(withWindow(1024, REPLY));
  expect((await proposed(unknown.model)).exchange).toMatchObject({ replies: [], evidence: '' });
});

test('a parse error is sent back once', async () => {
  await using server = await served(inTurn({ text: REPLY, finish: 'length' }, 'Still no block.', REPLY));
  const { exchange, spend } = await proposed(server.model);
  expect(exchange.replies.map(({ cutOff }) => cutOff)).toEqual([true, false]);
  expect(spend.calls).toBe(2);
  expect(server.prompts()[1].replace(exchange.prompt, '')).toMatch(/^\s+# Your last reply[^]*cut off/);
});

test('a replay from the journal pays for nothing and gives the same exchange', async () => {
  await using server = await served(inTurn('No block.', REPLY));
  const store = new MemoryStore();
  const run = async () => proposed(journaled(server.model, await Journal.open(store, 'j')), withRollout(long));
  expect(await run()).toEqual(await run());
  expect(server.requests).toHaveLength(2);
});

test.each([
  ['rejected', inTurn(REJECTED)],
  ['held', () => ({ status: 401 })],
])('a %s fault passes through', async (kind, script) => {
  await using server = await served(script);
  await expect(proposed(server.model)).rejects.toMatchObject({ kind });
});

describe('for a skill that serves every task', () => {
  const cases = ['First', 'Second', 'Third'].map((name) => ({
    task: aTask({ instruction: `${name} job.` }),
    rollout: long,
  }));

  test('the rewriter sees several tasks and the linked text files, and is told the rules', async () => {
    await using server = await served(inTurn(REPLY));
    const { exchange } = await proposed(server.model, { general: true, cases });
    expect(exchange.shown).toEqual(['sums/SKILL.md', 'sums/docs/my rules.md', 'sums/run.sh']);
    expect(exchange.prompt).toMatch(
      /Third job[^]*Round last[^]*attempt at task 3[^]*every task of this kind.*front matter/,
    );
    expect(exchange.prompt).not.toContain('echo unlinked');
  });

  test('further tasks and linked files give way before the skill is called too long', async () => {
    await using server = await served(inTurn(REPLY), { contextWindow: 4096 });
    const { exchange } = await proposed(
      server.model,
      { general: true, cases },
      { ...BUNDLE, 'sums/run.sh': 'echo\n'.repeat(9000) },
    );
    expect(exchange).toMatchObject({ shown: ['sums/SKILL.md'], replies: [{ text: REPLY }] });
    expect(exchange.prompt).toContain('First job.');
    expect(exchange.prompt).not.toContain('Third job.');
  });
});
