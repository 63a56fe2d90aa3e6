import { stringify } from 'csv-stringify/sync';
import { columns, type Row } from './rows';

/**
 * Text that a spreadsheet would run as a formula gets a leading apostrophe. Text with `;` or a tab is quoted, for
 * spreadsheets that split there. The byte order mark makes Excel read UTF-8.
 */
export function csvOf(rows: Row[], clean: (text: string) => string): string {
  return stringify(rows, {
    columns,
    header: true,
    bom: true,
    escape_formulas: true,
    quoted_match: /[;\t]/,
    cast: { string: (text) => clean(text).trimStart() },
  });
}
