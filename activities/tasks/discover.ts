import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { InputError } from '../../config/faults';
import { Folder, isFolder } from './folder';
import { layouts } from './layouts';
import type { Found } from './layouts/layout';

export const MAX_SEARCH_DEPTH = 4;
export const MAX_SEARCHED_FOLDERS = 100_000;

/** A task that has been found and named, but not yet read. */
export interface Located extends Found {
  benchmark: string;
  /** Its real folder. */
  path: string;
}

const COLLECTION = /^(tasks|tasks-extra|evals|scenarios)$/;
const NOT_SEARCHED = /^(\..*|node_modules|__MACOSX|__pycache__)$/;

/** The nearest folder above a task whose name says more than `tasks` does. It depends on the task's path alone. */
function benchmarkOf(path: string): string {
  let folder = dirname(path);
  while (COLLECTION.test(basename(folder))) folder = dirname(folder);
  return basename(folder).normalize() || 'tasks';
}

/** A task that is known not to load. */
export function failing(reason: string): Found['load'] {
  return () => Promise.reject(new InputError(reason));
}

/** The tasks in a folder and in those below it, in order of their paths. */
export async function discover(root: string, maxDepth: number = MAX_SEARCH_DEPTH): Promise<Located[]> {
  const located: Located[] = [];
  const add = (path: string, { name, load }: Found): void => {
    located.push({ benchmark: benchmarkOf(path), name: name.normalize(), path, load });
  };
  let searched = 0;
  const search = async (folder: Folder, depth: number): Promise<void> => {
    if (++searched > MAX_SEARCHED_FOLDERS) {
      throw new InputError(
        `${root} holds more than the limit of ${MAX_SEARCHED_FOLDERS} folders. Name the tasks' own.`,
      );
    }
    const entries = readdirSync(folder.path, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    const names = new Set(entries.map(({ name }) => name));
    const layout = layouts.find((candidate) => candidate.claims(names, folder));
    for (const found of (await layout?.tasks(folder)) ?? []) add(folder.path, found);
    // Scenario folders may lie beside an evals.json; anything deeper there is some task's input.
    const left = layout ? Math.min(depth, folder.name === 'evals' ? 1 : 0) : depth;
    if (left === 0) return;
    const [before, links] = [located.length, [] as string[]];
    for (const entry of entries.filter(({ name }) => !NOT_SEARCHED.test(name))) {
      const path = join(folder.path, entry.name);
      if (entry.isDirectory()) await search(new Folder(path), left - 1);
      else if (entry.isSymbolicLink() && isFolder(path)) links.push(path);
    }
    // A link among tasks is probably meant as one, so it is reported rather than passed over.
    if (!COLLECTION.test(folder.name) && !located.slice(before).some(({ path }) => dirname(path) === folder.path))
      return;
    for (const path of links) {
      add(path, {
        name: basename(path),
        load: failing('It is a link, and is not followed. Name its target as a source.'),
      });
    }
  };
  await search(new Folder(root), maxDepth);
  return located;
}
