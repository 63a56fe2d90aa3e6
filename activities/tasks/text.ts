import { readFile, stat } from 'node:fs/promises';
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

/** The one place where a text file that a person wrote is read. Messages call the file `label`. */
export async function readText(path: string, label: string = path, maxBytes: number = MAX_TEXT_BYTES): Promise<string> {
  const unreadable = (error: unknown): never => {
    const problem = codeOf(error) === 'ENOENT' ? 'does not exist' : `cannot be read (${messageOf(error)})`;
    throw new InputError(`${label} ${problem}. Check the path.`);
  };
  const found = await stat(path).catch(unreadable);
  if (!found.isFile()) throw new InputError(`${label} is not a file. Check the path.`);
  if (found.size > maxBytes) throw new InputError(`${label} is larger than the limit of ${maxBytes >> 20} MiB.`);
  return decodeText(await readFile(path).catch(unreadable), label);
}
