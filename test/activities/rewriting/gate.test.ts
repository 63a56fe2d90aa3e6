import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { gate, type GateInput } from '../../../activities/rewriting/gate';
import { knownTokens, specificTokens } from '../../../activities/rewriting/tokens';
import { filesOf } from '../../../activities/tree-files';
import type { Task } from '../../../config/records/task';
import { docx, pdf, xlsx, zip } from '../../support/documents';
import { addFiles, aTask, block, newBlobs, verifiedBy } from '../../support/rewriting';

const FRONT = '---\nname: quakes\ndescription: Finds quakes.\n---\n';
const SKILL = `${FRONT}\nRead the data.\n`;
const PATH = 'quakes/SKILL.md';
const BUNDLE = { [PATH]: SKILL, 'quakes/notes.md': 'Notes.\n', 'quakes/run.sh': 'echo run\n' };
const TESTS =
  'assert d == 3878.27 and station_key_7 and quake_id_0042 and near(12.50, 0.01); read_csv; __main__; old_string';
type Files = Record<string, string | Buffer>;

const blobs = newBlobs();
const adding = (text: string) => block(PATH, SKILL + text);

async function taskWith(overrides: Partial<Task> = {}, tests: Files = { 'test.py': TESTS }, context?: Files) {
  const scoring = verifiedBy(await addFiles(blobs, tests));
  const task = aTask(
    { instruction: 'Within 12.5 km.', scoring, ...overrides },
    context ? await addFiles(blobs, context) : null,
  );
  return { snapshot: await blobs.addRecord(task), task };
}

async function gated(reply: string | null, options: Partial<GateInput> & { evidence?: string; bundle?: Files } = {}) {
  const { evidence = '', bundle = BUNDLE } = options;
  const original = await addFiles(blobs, bundle);
  const replies = reply === null ? [] : [{ text: reply, reasoning: '', cutOff: false }];
  const prompt = `edit_file takes old_string.\n\n${evidence}`;
  const exchange = { format: 1 as const, prompt, evidence, shown: [PATH, 'quakes/notes.md'], replies };
  const current = options.current ?? original;
  const tasks = options.tasks ?? [await taskWith()];
  const result = await gate({
    blobs,
    exchange,
    tasks,
    original,
    current,
    carried: [],
    mode: 'standard',
    general: false,
    ...options,
  });
  expect(result.skill === current).toBe(result.outcome !== 'accepted');
  expect(result.reason === null).toBe(result.outcome === 'accepted');
  return result;
}

const outcome = async (...given: Parameters<typeof gated>) => (await gated(...given)).outcome;

describe('what is stored', () => {
  test('returned files replace their own, keep their modes, and the others stay', async () => {
    const { skill } = await gated(`${adding('More.')}\n${block('quakes/run.sh', 'echo new')}`);
    expect(skill).toBe(await addFiles(blobs, { ...BUNDLE, [PATH]: `${SKILL}More.\n`, 'quakes/run.sh': 'echo new\n' }));
    expect((await filesOf(blobs, skill)).map(({ executable }) => executable)).toEqual([false, false, true]);
  });

  test.each([
    ['a bare SKILL.md', block('SKILL.md', `${SKILL}More.`)],
    ['a fence around the content', block(PATH, `\`\`\`markdown\n${SKILL}More.\n\`\`\``)],
    ['blank lines before the front matter', block(PATH, `\n\n${SKILL}More.`)],
  ])('%s gives the same bundle as the plain reply', async (_, reply) => {
    expect((await gated(reply)).skill).toBe((await gated(adding('More.'))).skill);
  });

  test('a file keeps its CRLF line ends', async () => {
    const crlf = (text: string) => ({ [PATH]: text.replaceAll('\n', '\r\n') });
    expect((await gated(adding('More.'), { bundle: crlf(SKILL) })).skill).toBe(
      await addFiles(blobs, crlf(`${SKILL}More.\n`)),
    );
  });
});

describe('replies', () => {
  test.each([
    ['no reply', null, 'too-long'],
    ['no block', 'Done.', 'unparseable'],
    ['one file under two names', `${adding('a')}\n${block('SKILL.md', SKILL)}`, 'unparseable'],
    ['NO_CHANGE', '<<<NO_CHANGE>>>', 'no-change'],
    ['identical files', `${adding('')}\n${block('quakes/notes.md', 'Notes.')}`, 'no-change'],
    ['a blank file', block('quakes/notes.md', ' \n'), 'unloadable'],
    ['a good file and a new one', `${adding('a')}\n${block('quakes/new.md', 'a')}`, 'unloadable'],
    ['a path that leaves the bundle', block('../quakes/SKILL.md', SKILL), 'unloadable'],
    ['an absolute path', block('/etc/passwd', 'a'), 'unloadable'],
    ['no front matter', block(PATH, 'Read it.'), 'unloadable'],
    ['another name', block(PATH, SKILL.replace('name: quakes', 'name: tremors')), 'unloadable'],
    ['a description that is not strict YAML', block(PATH, SKILL.replace('Finds', 'Use when: finds')), 'accepted'],
    ['64,000 code points', block('quakes/notes.md', '😀'.repeat(64_000)), 'accepted'],
    ['64,001 code points', block('quakes/notes.md', 'a'.repeat(64_001)), 'unloadable'],
  ])('%s', async (_, reply, expected) => expect(await outcome(reply)).toBe(expected));

  test('an original with a BOM and CRLF that comes back without them is no change', async () => {
    expect(await outcome(adding(''), { bundle: { [PATH]: `\ufeff${SKILL.replaceAll('\n', '\r\n')}` } })).toBe(
      'no-change',
    );
  });

  test('a bare SKILL.md names no file in a bundle of two skills', async () => {
    expect(await outcome(block('SKILL.md', `${SKILL}a`), { bundle: { ...BUNDLE, 'b/SKILL.md': SKILL } })).toBe(
      'unloadable',
    );
  });

  test('a skill that had no front matter needs none', async () => {
    expect(await outcome(block('SKILL.md', 'New.'), { bundle: { 'quakes/skill.md': 'Old.' } })).toBe('accepted');
  });

  test('an original over the cap may grow by a quarter in all, but not under paper', async () => {
    const sized = (length: number) => ({ [PATH]: 'a'.repeat(length) });
    const [bundle, current] = [sized(80_000), await addFiles(blobs, sized(99_000))];
    const reply = (length: number) => block(PATH, 'a'.repeat(length));
    expect(await outcome(reply(100_000), { bundle, current })).toBe('accepted');
    expect(await outcome(reply(100_001), { bundle, current })).toBe('unloadable');
    expect(await outcome(reply(70_000), { bundle, mode: 'paper' })).toBe('unloadable');
  });
});

describe('leakage', () => {
  test.each([
    ...[
      '3878.27',
      'It is 3878.27.',
      '3878.270',
      '3,878.27',
      '-3878.27km',
      '_3878.27_',
      '3.87827e3',
      '"a\\n3878.27"',
    ].map((text) => [text, 'leaked']),
    ...['13878.275', '3878.3', '12.50', '0.01', 'station_key_7', '1.3878.27', 'station_key_7 station_key_7'].map(
      (text) => [text, 'accepted'],
    ),
    ['station_key_7 and quake_id_0042', 'leaked'],
    ['station_key_77 and my_quake_id_0042', 'accepted'],
    ['station_key_7, read_csv, __main__, and the parameter old_string', 'accepted'],
  ])('adding %s is %s', async (text, expected) => expect(await outcome(adding(text))).toBe(expected));

  test('0.01 leaks under paper alone', async () => {
    expect(await outcome(adding('0.01'), { mode: 'paper' })).toBe('leaked');
    expect(await outcome(adding('0.01'), { mode: 'strict' })).toBe('accepted');
  });

  test('the count runs over all returned files', async () => {
    expect(await gated(`${adding('station_key_7')}\n${block('quakes/notes.md', 'quake_id_0042')}`)).toMatchObject({
      outcome: 'leaked',
      reason: expect.stringContaining('station_key_7, quake_id_0042'),
    });
  });

  test('a token that the evidence showed is allowed and recorded, but not under strict', async () => {
    const evidence = 'expected 3878.270, got 1';
    expect(await gated(adding('3878.27'), { evidence })).toMatchObject({
      outcome: 'accepted',
      seenTokens: ['3878.27'],
    });
    expect(await gated(adding('3878.27'), { evidence, mode: 'strict' })).toMatchObject({
      outcome: 'leaked',
      seenTokens: [],
    });
  });

  test('a seen token is carried for as long as the skill holds it', async () => {
    const first = await gated(adding('3878.27'), { evidence: '3878.27' });
    const later = { current: first.skill, carried: first.seenTokens };
    const carrying = { outcome: 'accepted', seenTokens: ['3878.27'] };
    expect(await gated(adding('Check 3878.27.'), later)).toMatchObject(carrying);
    expect(await gated(block('quakes/notes.md', 'Other.'), later)).toMatchObject(carrying);
    expect(await gated('Nothing.', later)).toMatchObject({ seenTokens: ['3878.27'] });
    expect(await gated(adding('Check.'), later)).toMatchObject({ outcome: 'accepted', seenTokens: [] });
  });

  const HOLDERS: [string, string | Buffer][] = [
    ['a.csv', 'id,km\n7,3878.270\n'],
    ['long.csv', `${'1.25,'.repeat(26_213)}1,3878.27,2`],
    ['a.xlsx', xlsx('<row><c r="A1"><v>3878.27</v></c></row>')],
    ['a.docx', docx('<w:p><w:r><w:t>It is 3,87</w:t></w:r><w:r><w:t>8.27</w:t></w:r></w:p>')],
    ['a.pdf', pdf('It is 3878.27')],
    ['a.zip', zip({ 'in/a.csv.gz': gzipSync('3878.27') })],
  ];

  test.each(HOLDERS)('a value in %s is secret in the tests, and public in the inputs', async (name, content) => {
    expect(await outcome(adding('3878.27'), { tasks: [await taskWith({}, { [name]: content })] })).toBe('leaked');
    const inputs = await addFiles(blobs, { 'broken.zip': 'PK', 'broken.xlsx': 'PK', [name]: content });
    expect(await outcome(adding('3878.27'), { tasks: [await taskWith({ inputs })] })).toBe('accepted');
  });

  test('the build context and the original bundle are public', async () => {
    expect(await outcome(adding('3878.27'), { tasks: [await taskWith({}, undefined, { 'a.txt': '3878.27' })] })).toBe(
      'accepted',
    );
    expect(await outcome(adding('3878.27'), { bundle: { ...BUNDLE, 'quakes/notes.md': '3878.27' } })).toBe('accepted');
  });

  test('the reference solution and the rubric are hidden', async () => {
    const solution = {
      files: await addFiles(blobs, { 'solve.sh': 'echo 55.125' }),
      folder: '/solution',
      variables: {},
    };
    const rubric = { context: null, items: [{ name: 'Total', description: 'It is 55.125.', maxScore: 1 }] };
    for (const overrides of [{ solution }, { scoring: { kind: 'rubric' as const, rubric } }]) {
      expect(await outcome(adding('55.125'), { tasks: [await taskWith(overrides)] })).toBe('leaked');
    }
  });

  test("a document's markup and a binary file's bytes make no secrets", async () => {
    const tasks = [await taskWith({}, { 'a.xlsx': xlsx(''), 'a.bin': '\0 44.75' })];
    expect(await outcome(adding('18.43 44.75'), { tasks })).toBe('accepted');
  });

  test('hidden material with too many tokens to keep gives the same outcomes', async () => {
    const many = Array.from({ length: 210_000 }, (_, at) => `${at}.25`).join('\n');
    const tasks = [await taskWith({ instruction: 'From 7.25.' }, { 'expected.csv': many })];
    expect(await outcome(adding('209999.25'), { tasks })).toBe('leaked');
    expect(await outcome(adding('7.25 8.26'), { tasks })).toBe('accepted');
  });

  test('a decimal is one token however it is written and whatever surrounds it', () => {
    const around = fc.constantFrom(' ', '\n', '(', ')', '=', '$', '%', ', ', '. ', '"', '`', '*', '約', '-');
    fc.assert(
      fc.property(
        fc.nat(1e9),
        fc.integer({ min: 2, max: 5 }),
        fc.boolean(),
        around,
        around,
        (cents, places, useGrouping, a, b) => {
          const written = (cents / 100).toLocaleString('en-US', { minimumFractionDigits: places, useGrouping });
          expect([...specificTokens(a + written + b)]).toEqual([cents / 100]);
        },
      ),
      { numRuns: 500 },
    );
  });

  test('a text that repeats what is known adds nothing', () => {
    fc.assert(
      fc.property(
        fc.string({ unit: fc.constantFrom(...'0123456789.,_e-a \\n'), maxLength: 60, size: 'max' }),
        (text) => {
          const known = knownTokens(text);
          return [...specificTokens(text)].every((token) => known.has(token) && !Number.isNaN(token));
        },
      ),
      { numRuns: 2000 },
    );
  });

  test.each(['1', '1.', '1,234,', '_', 'a', '.', '1e', '\\n1'])('half a megabyte of %j holds no secret', (piece) => {
    expect(specificTokens(`${piece.repeat(500_000 / piece.length)}.1.1`).has(3878.27)).toBe(false);
  });
});

describe('for a skill that serves every task', () => {
  const general = { general: true, mode: 'strict' as const };

  test('only files that were shown may change', async () => {
    expect(await outcome(block('notes.md', 'New.'), general)).toBe('accepted');
    expect(await outcome(block('quakes/run.sh', 'echo new'), general)).toBe('unloadable');
  });

  test.each(['', FRONT.replace('Finds', 'Seeks')])('the front matter stays, when %j comes back', async (front) => {
    const { skill } = await gated(block(PATH, `${front}New.`), general);
    expect(skill).toBe(await addFiles(blobs, { ...BUNDLE, [PATH]: `${FRONT}New.\n` }));
  });

  test('front matter with nothing after it is blank', async () => {
    expect(await outcome(block(PATH, FRONT), general)).toBe('unloadable');
  });

  test("one task's secret is not cleared by another task's input", async () => {
    const other = await taskWith(
      { inputs: await addFiles(blobs, { 'a.csv': '3878.27' }) },
      { 'test.py': 'other_key_9' },
    );
    const tasks = [other, await taskWith()];
    expect(await outcome(adding('3878.27'), { ...general, tasks })).toBe('leaked');
    expect(await outcome(adding('other_key_9 station_key_7'), { ...general, tasks })).toBe('leaked');
  });
});
