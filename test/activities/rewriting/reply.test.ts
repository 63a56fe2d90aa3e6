import fc from 'fast-check';
import { parseReply } from '../../../activities/rewriting/reply';
import { block } from '../../support/rewriting';

const parse = (text: string, cutOff = false) => parseReply({ text, cutOff });
const FILE = block('a/SKILL.md', 'one\n\n  two');
const DRAFT = block('a/SKILL.md', 'a draft');

test.each([
  ['prose around it', `Here it is.\n\n${FILE}\n\nI hope that helps.`],
  ['prose on the line of its marker', `Here it is: ${FILE} Done.`],
  ['prose that speaks of the markers', `I use <<<FILE path=x>>> and not <<<NO_CHANGE>>> here.\n${FILE}`],
  ['a code fence around it', `\`\`\`text\n${FILE}\n\`\`\``],
  ['CRLF', FILE.replaceAll('\n', '\r\n')],
  ['a path in double quotes', FILE.replace('a/SKILL.md', '"a/SKILL.md"')],
  ['a path in single quotes', FILE.replace('a/SKILL.md', "'a/SKILL.md' ")],
  ['./ before the path', FILE.replace('a/', './a/')],
  ['markers in bold', FILE.replace(/<<<.*>>>/g, '**$&**')],
  ['its end on the last line of text', FILE.replace('\n<<<END', '<<<END')],
  ['its end given twice', `${FILE}\n<<<END>>>`],
  ['a draft inside <think>', `<think>\n${DRAFT}\n<<<NO_CHANGE>>>\n</think>${FILE}`],
  ['a draft before a lone </think>', `Let me see.\n${DRAFT}\n</think>\n${FILE}`],
  ['an open draft before a lone </think>', `<<<FILE path=b>>>\nno\n</think>\n${FILE}`],
  ['thinking after it', `${FILE}\n<think>\n${DRAFT}\n</think>`],
])('a block is parsed with %s', (_, text) => {
  expect(parse(text)).toEqual({ value: { files: [{ path: 'a/SKILL.md', text: 'one\n\n  two\n' }] } });
});

test.each(['Strip <think>…</think> first.', 'Split at\n</think>\nfirst.', 'Open with <think>', 'End with `<<<END>>>`'])(
  'a file keeps the text %j',
  (text) => expect(parse(block('a', text))).toEqual({ value: { files: [{ path: 'a', text: `${text}\n` }] } }),
);

test.each(['\n<<<END>>>', '\n<<<END_NO_CHANGE>>>', ' <<<END>>>', ''])('NO_CHANGE may be closed by %j', (end) => {
  expect(parse(`<<<NO_CHANGE>>>\nIt passed.${end}`)).toEqual({ value: { noChange: 'It passed.' } });
});

test.each([
  ['no block', 'I improved the skill.', /no block/],
  ['nothing', '', /no block/],
  ['a block with no end', FILE.replace('<<<END>>>', ''), /a\/SKILL.md has no <<<END>>>/],
  ['a block that runs into the next', `<<<FILE path=b>>>\ntext\n${FILE}`, /b has no <<<END>>>/],
  ['an end in the middle of a file', block('a', 'one\n<<<END>>>\ntwo'), /too many/],
  ['one path twice', `${FILE}\n${block('./a/SKILL.md', 'x')}`, /twice/],
  ['files and NO_CHANGE', `${FILE}\n<<<NO_CHANGE>>>\nFine.`, /both/],
  ['no path', block('', 'x'), /no path/],
  ['blocks only in its thinking', `<think>${FILE}</think>Done.`, /no block/],
  ['thinking that never ends', `<think>\n${FILE}`, /no block/],
])('a reply with %s is a parse error', (_, text, problem) => {
  expect(parse(text)).toEqual({ problem: expect.stringMatching(problem) });
});

test('a reply that was cut off is a parse error, even after a whole block', () => {
  expect(parse(FILE, true)).toEqual({ problem: expect.stringContaining('cut off') });
});

test('any files come back as they were written, whatever prose lies between them', () => {
  const text = fc.array(fc.string({ unit: 'grapheme' })).map((lines) => lines.join('\n').replaceAll('<<<', ''));
  const file = fc.record({ path: fc.stringMatching(/^[a-z]{1,5}\/[a-z é]{0,5}\.md$/), text, prose: text });
  fc.assert(
    fc.property(fc.uniqueArray(file, { minLength: 1, selector: ({ path }) => path }), (files) => {
      const reply = files.map(({ path, text, prose }) => `${prose}\n${block(path, text)}`).join('\n');
      const expected = files.map(({ path, text }) => ({ path, text: `${text.trimEnd()}\n` }));
      expect(parse(reply)).toEqual({ value: { files: expected } });
    }),
  );
});

const PIECES = [
  '<<<FILE path=a>>>',
  '<<<FILE path=b>>>',
  '<<<FILE ',
  '<<<END>>>',
  '<<<NO_CHANGE>>>',
  '<think>',
  '</think>',
  '\n',
  '\r\n',
  '`',
  '**',
  ' ',
  'x',
  '>>>',
  '<<<',
];

test('any jumble of markers reads the same with CRLF, and after any closed thinking', () => {
  const jumble = fc.array(fc.constantFrom(...PIECES), { maxLength: 25, size: 'max' }).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(jumble, jumble, (reply, thought) => {
      expect(parse(reply.replace(/\r?\n/g, '\r\n'))).toEqual(parse(reply));
      expect(parse(`<think>${thought.replaceAll('</think>', '')}</think>\n${reply}`)).toEqual(parse(reply));
    }),
    { numRuns: 2000 },
  );
});

test.each(PIECES.filter((piece) => !piece.includes('NO_CHANGE')))('half a megabyte of %j is a parse error', (piece) => {
  expect(parse(`<<<FILE path=a>>>\n${piece.repeat(500_000 / piece.length)}\n<<<FILE path=a>>>`)).toHaveProperty(
    'problem',
  );
});
