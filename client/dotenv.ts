import { statSync } from 'node:fs';

/** Adds the working folder's `.env` to this process's variables. Those already set win. */
export async function loadDotenv(): Promise<void> {
  // A folder of that name is usually Python's.
  if (!statSync('.env', { throwIfNoEntry: false })?.isFile()) return;
  const [{ parse, populate }, { readText }] = await Promise.all([import('dotenv'), import('../activities/tasks/text')]);
  populate(process.env, parse(await readText('.env')));
}
