import { strToU8, zipSync } from 'fflate';

export const zip = (files: Record<string, string | Buffer>) =>
  Buffer.from(
    zipSync(
      Object.fromEntries(Object.entries(files).map(([path, v]) => [path, typeof v === 'string' ? strToU8(v) : v])),
    ),
  );

export const docx = (body: string) =>
  zip({ 'word/document.xml': `<?xml version="1.0"?>\n<w:document><w:body>${body}</w:body></w:document>` });

/** One sheet named Costs. `cells` is its XML. */
export const xlsx = (cells: string, strings: string[] = []) =>
  zip({
    'xl/workbook.xml': '<workbook><sheets><sheet name="Costs" r:id="rId7"/></sheets></workbook>',
    'xl/_rels/workbook.xml.rels':
      '<Relationships><Relationship Id="rId7" Target="/xl/worksheets/sheet2.xml"/></Relationships>',
    'xl/sharedStrings.xml': `<sst>${strings.map((text) => `<si><t>${text}</t></si>`).join('')}</sst>`,
    'xl/worksheets/sheet2.xml': `<worksheet><cols><col width="18.43"/></cols><sheetData>${cells}</sheetData></worksheet>`,
  });

/** The text is in hex, so that only a PDF reader finds it. */
export function pdf(text: string) {
  const page = `BT /F1 12 Tf 72.25 700 Td <${Buffer.from(text).toString('hex')}> Tj ET`;
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    '<</Type/Pages/Kids[3 0 R]/Count 1>>',
    '<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>',
    `<</Length ${page.length}>>\nstream\n${page}\nendstream`,
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>',
  ];
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<</Root 1 0 R>>\n%%EOF\n`);
}
