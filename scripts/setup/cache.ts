import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { readEnvironment } from '../../config/environment';

/** A folder, made if need be, that outlives the checkout and makes a second set-up quick. */
export function cacheFolder(...path: string[]): string {
  const folder = join(readEnvironment().cache, 'setup', ...path);
  mkdirSync(folder, { recursive: true });
  return folder;
}
