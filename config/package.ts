import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

const tree = dirname(__dirname);

/** The folder that holds `package.json`, whether this runs from source or from `dist/`. */
export const packageRoot: string = basename(tree) === 'dist' ? dirname(tree) : tree;

/** A file that the build makes, such as the workflow bundle. */
export function built(...path: string[]): string {
  return join(packageRoot, 'dist', ...path);
}

export const version: string = (
  JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8')) as { version: string }
).version;
