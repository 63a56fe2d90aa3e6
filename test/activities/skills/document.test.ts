import fc from 'fast-check';
import { stringify } from 'yaml';
import { MAX_FRONT_MATTER_CHARS, parseSkill } from '../../../activities/skills/document';

test.each([
  ['a byte order mark', '\uFEFF---\nname: pdf\n---\nBody', 'pdf'],
  ['CRLF', '---\r\nname: pdf\r\ndescription: Use when: asked\r\n---\r\nBody', 'pdf'],
  ['a colon in a value', '---\ndescription: Use when: asked\nname: pdf\n---\nBody', 'pdf'],
  ['a colon in a value of several lines', '---\nname: "pdf"\ndescription: Use it\n  when: asked\n---\nBody', 'pdf'],
  ['a folded value', '---\ndescription: >-\n  name: other\nname: pdf\n---\nBody', 'pdf'],
  ['a value that opens with a quote or a bracket', '---\nname: pdf\na: "PDF" tools\nb: [x] [y]\n---\nBody', 'pdf'],
  ['no-break spaces from a web page', '---\nname:\u00a0pdf\n---\nBody', 'pdf'],
  ['tabs', '---\nname: pdf\nmetadata:\n\tname: other\n---\nBody', 'pdf'],
  ['a number as its name', '---\nname: 007\n---\nBody', '007'],
  ['a comment', "---\nname: 'PDF Tools' # shown\n---\nBody", 'PDF Tools'],
  ['a blank first line and spaces after the dashes', '\n--- \nname: pdf\n--- \nBody', 'pdf'],
  ['no name', '---\ndescription: x\n---\nBody', null],
])('front matter with %s is read', (_, text, name) => {
  expect(parseSkill(text)).toEqual({ name, hasFrontMatter: true, frontMatter: text.slice(0, -4), body: 'Body' });
});

test.each([
  ['no dashes', '# Title\nname: pdf'],
  ['no closing dashes', '---\nname: pdf\n# Title'],
  ['prose between two rules', '---\nSome words\n---\nBody'],
  ['dashes further down', 'Title\n---\nname: pdf\n---\n'],
  ['a block past the limit', `---\nname: ${'x'.repeat(MAX_FRONT_MATTER_CHARS)}\n---\n`],
  ['brackets thousands deep', `---\n${'['.repeat(20_000)}\n---\n`],
])('a skill with %s has no front matter', (_, text) => {
  expect(parseSkill(text)).toEqual({ name: null, hasFrontMatter: false, frontMatter: '', body: text });
});

test('any name that YAML can write is read back, beside any one-line description', () => {
  const name = fc.string({ minLength: 1 }).filter((text) => text === text.trim());
  fc.assert(
    fc.property(name, fc.string(), fc.string({ unit: 'binary' }), (written, description, body) => {
      const text = `---\n${stringify({ name: written })}description: ${description}\n---\n${body}`;
      expect(parseSkill(text)).toMatchObject({ name: written, body });
    }),
    { numRuns: 500 },
  );
});

test('no text throws, and none is lost', () => {
  const pieces = [
    '---',
    '\n',
    '\r\n',
    '\n---\n',
    'name: ',
    ': ',
    '"',
    "'",
    '[',
    '{',
    '&a ',
    '*a',
    '!!',
    '|',
    '>',
    '\t',
    '  ',
    '- ',
    '? ',
    '#',
    '\0',
    '...',
    '%',
  ];
  fc.assert(
    fc.property(
      fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string({ maxLength: 3 })), { size: 'medium' }),
      (parts) => {
        const text = `---\n${parts.join('')}\n---\nBody`;
        const { frontMatter, body, hasFrontMatter } = parseSkill(text);
        expect(frontMatter + body).toBe(text);
        expect(hasFrontMatter).toBe(frontMatter !== '');
      },
    ),
    { numRuns: 1000 },
  );
});
