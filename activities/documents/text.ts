import { officeText } from './office';
import { pdfText } from './pdf';

const MAX_DOCUMENT_CHARS = 128 << 20;

export const isDocument = (path: string): boolean => /\.(?:pdf|(?:doc|dot|xls|xlt|ppt|pot)[xm]|od[tsp])$/i.test(path);

/** The text of a PDF or Office file, to a little past `maxChars`. Null where it is not what its name says. */
export function documentText(path: string, content: Buffer, maxChars = MAX_DOCUMENT_CHARS): Promise<string | null> {
  return /\.pdf$/i.test(path) ? pdfText(content, maxChars) : officeText(content, maxChars).catch(() => null);
}
