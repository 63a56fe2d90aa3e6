import { readFileSync, statSync } from 'node:fs';

/** Adds the working folder's `.env` to this process's variables. Those already set win. */
export async function loadDotenv(): Promise<void> {
  // A folder of that name is usually Python's. A named pipe is a secret manager's, and is read.
  const found = statSync('.env', { throwIfNoEntry: false });
  if (!found || found.isDirectory()) return;
  const [{ parse, populate }, { decodeText }] = await Promise.all([
    import('dotenv'),
    import('../activities/tasks/text'),
  ]);
  populate(process.env, parse(decodeText(readFileSync('.env'), '.env')));
}
