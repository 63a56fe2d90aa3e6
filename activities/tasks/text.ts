import { readFileSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';
import { codeOf, InputError, messageOf } from '../../config/faults';

export const MAX_TEXT_BYTES = 32 << 20;

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Text with `\n` line ends and no byte order mark. */
export function decodeText(bytes: Buffer, label: string): string {
  try {
    return utf8.decode(bytes).replace(/\r\n?/g, '\n');
  } catch {
    throw new InputError(`${label} is not UTF-8 text. Save it as UTF-8.`);
  }
}

/** For a small file, one turn of the event loop and a blocking read cost far less than four trips to the thread pool. */
export async function readBytes(path: string, size: number): Promise<Buffer> {
  if (size > 1 << 20) return readFile(path);
  await setImmediate();
  return readFileSync(path);
}

/** The one place where a text file that a person wrote is read. Messages call the file `label`. */
export async function readText(path: string, label: string = path, maxBytes: number = MAX_TEXT_BYTES): Promise<string> {
  try {
    const found = statSync(path);
    if (!found.isFile()) throw new InputError(`${label} is not a file. Check the path.`);
    if (found.size > maxBytes) throw new InputError(`${label} is larger than the limit of ${maxBytes >> 20} MiB.`);
    return decodeText(await readBytes(path, found.size), label);
  } catch (error) {
    if (error instanceof InputError) throw error;
    const problem = codeOf(error) === 'ENOENT' ? 'does not exist' : `cannot be read (${messageOf(error)})`;
    throw new InputError(`${label} ${problem}. Check the path.`);
  }
}
