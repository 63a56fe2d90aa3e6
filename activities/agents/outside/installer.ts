import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Environment } from '../../../config/environment';
import { codeOf, messageOf } from '../../../config/faults';

/** The end of a program's output, as one short line for a record or a message. */
export function lastWords(output: string): string {
  return output.trim().slice(-400).replaceAll(/\s+/g, ' ');
}

/** Runs a program on the host, with the user's variables, and gives what it printed. */
export async function runInstaller(
  program: string,
  args: string[],
  { variables }: Environment,
  signal: AbortSignal,
): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { env: variables, signal, maxBuffer: 64 << 20 })).stdout;
  } catch (error) {
    const problem = codeOf(error) === 'ENOENT' ? `${program} is not on PATH.` : lastWords(messageOf(error));
    throw new Error(problem, { cause: error });
  }
}
