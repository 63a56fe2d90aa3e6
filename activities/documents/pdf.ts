import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { codeOf } from '../../config/faults';

export const MAX_PDF_SECONDS = 120;

/** A damaged file is answered with null. A reader that will not load throws, since that says nothing of the file. */
const READER = `
const { parentPort, workerData: { library, data, maxChars } } = require('node:worker_threads');
async function read(getDocumentProxy) {
  const pdf = await getDocumentProxy(data, { verbosity: 0, isEvalSupported: false });
  let text = '';
  for (let page = 1; page <= pdf.numPages && text.length <= maxChars; page++) {
    const { items } = await (await pdf.getPage(page)).getTextContent();
    text += '[page ' + page + ']\\n' + items.map((item) => (item.str ?? '') + (item.hasEOL ? '\\n' : '')).join('') + '\\n';
  }
  return text;
}
import(library).then(async ({ getDocumentProxy, getResolvedPDFJS }) => {
  await getResolvedPDFJS();
  parentPort.postMessage(await read(getDocumentProxy).catch(() => null));
});`;

const limit = pLimit(2);

/** Read in a thread of its own: a PDF that an agent wrote may take any amount of time and memory. Null if it does. */
export function pdfText(content: Buffer, maxChars: number): Promise<string | null> {
  return limit(async () => {
    const library = pathToFileURL(require.resolve('unpdf')).href;
    const worker = new Worker(READER, {
      eval: true,
      execArgv: [],
      workerData: { library, data: new Uint8Array(content), maxChars },
      resourceLimits: { maxOldGenerationSizeMb: 512 },
    });
    try {
      const signal = AbortSignal.timeout(MAX_PDF_SECONDS * 1000);
      return ((await once(worker, 'message', { signal })) as [string | null])[0];
    } catch (error) {
      if (['ABORT_ERR', 'ERR_WORKER_OUT_OF_MEMORY'].includes(codeOf(error) ?? '')) return null;
      throw error;
    } finally {
      await worker.terminate();
    }
  });
}
