import { diagnose } from '../../../activities/diagnosis/diagnose';
import { findQuote, parseLabel } from '../../../activities/diagnosis/label';
import type { Answer } from '../../support/endpoint';
import { aBody, aStep, aTask, inTurn, REJECTED, served, signal } from '../../support/rewriting';

const LINE = '- **Always** save the `report` as UTF-8.';
const skills = ['Another skill.', `# Sums\n\n${LINE}\nRound only at the\n  very end. Then stop.\n`];
const body = aBody([aStep('ls'), aStep('python sum.py')], { output: 'wrong encoding' });
const label = (mode: string, step: unknown, quote: string) =>
  `Why: It used Latin-1.\nMode: ${mode}\nStep: ${step}\nQuote: ${quote}`;

async function diagnosed(...answers: Answer[]) {
  await using server = await served(inTurn(...answers));
  return {
    ...(await diagnose({ model: server.model, task: aTask(), skills, body, score: 0 }, signal)),
    prompts: server.prompts(),
  };
}

test("a label comes with the skill's own line, and the diagnoser sees no rubric", async () => {
  const { prompts, ...found } = await diagnosed(label('IF', 2, '"Always save the report as UTF-8"'));
  expect(found).toMatchObject({
    mode: 'IF',
    step: 2,
    quote: LINE,
    explanation: 'It used Latin-1.',
    spend: { calls: 1 },
  });
  expect(prompts[0]).toMatch(/Write the total[^]*Round only[^]*Step 2[^]*wrong encoding/);
  expect(prompts[0]).not.toContain('forty-two');
});

test('a step that does not exist and a quote that is not there are sent back', async () => {
  const found = await diagnosed(
    label('IF', 3, 'NONE'),
    label('IF', 2, 'Write the total to report.md.'),
    label('ref', 'Step 1', 'None.'),
  );
  expect(found).toMatchObject({ mode: 'REF', step: 1, quote: null, spend: { calls: 3 } });
  expect(found.prompts.slice(1)).toEqual([
    expect.stringContaining('from 1 to 2'),
    expect.stringContaining('not in the skill'),
  ]);
});

test('a quote that stays made up is dropped, and the label says so', async () => {
  expect(await diagnosed(label('IF', 2, 'Never use Latin-1 for it.'))).toMatchObject({
    mode: 'IF',
    quote: null,
    explanation: expect.stringContaining('not in the skill'),
  });
});

test.each([
  [label('IF', 0, 'NONE')],
  [label('<EXE, CTX, IF or REF>', 1, 'NONE')],
  [label('IF or REF', 1, 'NONE')],
  [REJECTED],
])('%j gives no label', async (answer) => {
  expect(await diagnosed(answer)).toMatchObject({
    mode: null,
    step: null,
    quote: null,
    explanation: expect.stringMatching(/^The diagnoser/),
  });
});

test('a rollout with no steps gets a label with no step', () => {
  expect(parseLabel({ text: label('EXE', 1, ''), cutOff: false }, 0)).toMatchObject({
    value: { mode: 'EXE', step: null, quote: null },
  });
});

test.each([
  ['round only at the very end', 'Round only at the\n  very end. Then stop.'],
  ['the report as UTF-8. Round only', `${LINE}\nRound only at the`],
  ['Sums', '# Sums'],
  ['save the', null],
  ['Always save the report as UTF-16', null],
  ['**', null],
])('the quote %j is found as %j', (quote, found) => expect(findQuote(quote, skills)).toBe(found));
