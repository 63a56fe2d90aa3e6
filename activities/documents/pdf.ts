import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';

export const MAX_PDF_SECONDS = 120;

const READER = `
const { parentPort, workerData: { library, data, maxChars } } = require('node:worker_threads');
import(library).then(async ({ getDocumentProxy }) => {
  const pdf = await getDocumentProxy(data, { verbosity: 0, isEvalSupported: false });
  let text = '';
  for (let page = 1; page <= pdf.numPages && text.length <= maxChars; page++) {
    const { items } = await (await pdf.getPage(page)).getTextContent();
    text += '[page ' + page + ']\\n' + items.map((item) => (item.str ?? '') + (item.hasEOL ? '\\n' : '')).join('') + '\\n';
  }
  parentPort.postMessage(text);
});`;

const limit = pLimit(2);

/** Read in a thread of its own: a PDF that an agent wrote may take any amount of time and memory. Throws if it does. */
export function pdfText(content: Buffer, maxChars: number): Promise<string> {
  return limit(async () => {
    const library = pathToFileURL(require.resolve('unpdf')).href;
    const worker = new Worker(READER, {
      eval: true,
      execArgv: [],
      workerData: { library, data: new Uint8Array(content), maxChars },
      resourceLimits: { maxOldGenerationSizeMb: 512 },
    });
    try {
      const [text] = (await once(worker, 'message', { signal: AbortSignal.timeout(MAX_PDF_SECONDS * 1000) })) as [
        string,
      ];
      return text;
    } finally {
      await worker.terminate();
    }
  });
}
