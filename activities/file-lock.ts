import { lock } from 'proper-lockfile';
import { codeOf } from '../config/faults';

/** How long to wait before asking again for a lock that is taken. */
export const LOCK_RETRY_MS = 250;

/**
 * A lock among the processes that share a folder; undefined while another has it. It can be lost unnoticed, so it only
 * saves work that would do no harm if done twice.
 */
export async function tryLock(file: string): Promise<AsyncDisposable | undefined> {
  try {
    const unlock = await lock(file, { realpath: false, onCompromised: () => undefined });
    return { [Symbol.asyncDispose]: () => unlock().catch(() => undefined) };
  } catch (error) {
    if (codeOf(error) === 'ELOCKED') return undefined;
    throw error;
  }
}
