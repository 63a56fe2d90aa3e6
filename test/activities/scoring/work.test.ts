import { collectWork, MAX_WORK_CHARS } from '../../../activities/scoring/work';
import { docx, pdf, xlsx, zip } from '../../support/documents';

function collect(files: Record<string, string | Buffer>, size?: number) {
  const changed = Object.entries(files).map(([path, given]) => {
    const content = Buffer.from(given);
    return { path, content, size: size ?? content.length };
  });
  return collectWork({ changedFiles: async () => changed });
}

const paragraph = (text: string, prefix = 'w') => `<${prefix}:p><${prefix}:t>${text}</${prefix}:t></${prefix}:p>`;

test.each([
  ['a.txt', 'héllo\n', 'héllo\n'],
  ['a.png', '\x89PNG\0', '[a binary file of 6 bytes]'],
  ['a.pdf', pdf('Dear Ada'), '[page 1]\nDear Ada\n'],
  [
    'a.docx',
    docx(
      `<w:p><w:pStyle w:val="Heading1"/><w:t>R&amp;</w:t><w:del><w:delText>X</w:delText></w:del><w:t>D</w:t></w:p>` +
        `<w:tr><w:tc>${paragraph('a')}</w:tc><w:tc>${paragraph('b')}</w:tc></w:tr>`,
    ),
    '[document]\n[Heading1] R&D\na | b | \n',
  ],
  [
    'a.xlsx',
    xlsx(
      '<row><c r="A1" t="s"><v>1</v></c><c r="B1"><f>SUM(C1:C2)</f><v>7.5</v></c><c r="C1"/></row>' +
        '<row><c r="A2" t="inlineStr"><is><t>Net</t></is></c></row>',
      ['Unused', 'Total'],
    ),
    '[sheet Costs]\nA1: Total | B1: 7.5 (=SUM(C1:C2))\nA2: Net\n',
  ],
  [
    'a.pptx',
    zip({ 'ppt/slides/slide10.xml': paragraph('Last', 'a'), 'ppt/slides/slide2.xml': paragraph('First', 'a') }),
    '[slide2]\nFirst\n[slide10]\nLast\n',
  ],
])('%s is shown as text', async (path, content, text) => {
  expect(await collect({ [path]: content })).toEqual([{ path, text }]);
});

test.each([
  ['fake.docx', 'Plain text.'],
  ['fake.pdf', 'Plain text.'],
  ['deep.docx', docx('<a>'.repeat(100_000))],
])('%s is said to be unreadable', async (path, content) => {
  expect((await collect({ [path]: content }))[0].text).toContain('cannot be opened');
});

test('a file that was read in part says so, and a document is not called damaged for it', async () => {
  expect((await collect({ 'a.log': 'start', 'b.xlsx': 'PK' }, 1005)).map(({ text }) => text)).toEqual([
    'start\n[… 1000 more bytes cut …]',
    '[a document of 1005 bytes, too large to show]',
  ]);
});

test('large files share the limit, and a small one stays whole', async () => {
  const large = Object.fromEntries([...'abcdefgh'].map((name) => [name, name.repeat(100_000)]));
  const work = await collect({ z: 'The answer.', ...large });
  expect(work.at(-1)).toEqual({ path: 'z', text: 'The answer.' });
  expect(work.map(({ text }) => text).join('').length).toBeLessThanOrEqual(MAX_WORK_CHARS);
});
