import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { z } from 'zod';
import type { Environment } from '../../config/environment';
import { parseData, scalar } from './data';
import { discover, failing, type Located } from './discover';
import { isBenchmarkName, pins, requireFetched } from './fetched';
import { isFolder } from './folder';
import { readText } from './text';

const name = scalar.pipe(z.string().trim().normalize().min(1).max(255));
const path = z.string().transform((text) => text.replaceAll('\\', '/'));

const suitePair = z.object({
  benchmark: name,
  task: name,
  root: path.nullish(),
  path: path.nullish(),
  skills: z.array(name).nullish(),
  skill_paths: z.array(path).nullish(),
});
export type SuitePair = z.output<typeof suitePair>;

const suite = z.object({
  schema_version: z.literal([1, '1'], 'must be 1').optional(),
  pairs: z.array(suitePair).min(1, 'is empty, so there is no task to run'),
});

/** A located task, with what a suite says of its skills. */
export interface Listed extends Located {
  /** `paths` are relative to `root`, and serve where the task has no skills of its own. */
  skills?: { names: string[]; root: string; paths: string[] };
}

/** What a pair's paths are relative to. A task named by an absolute path lies in its benchmark's `tasks/`. */
function rootOf({ benchmark, root, path }: SuitePair, file: string, label: string, environment: Environment): string {
  if (root) return resolve(dirname(file), root);
  if (path && isAbsolute(path)) return resolve(path, '../..');
  return isBenchmarkName(benchmark) ? requireFetched(environment, benchmark, label) : resolve(dirname(file));
}

function placesOf({ benchmark, task, path }: SuitePair, root: string): string[] {
  if (path) return [resolve(root, path)];
  const folders = isBenchmarkName(benchmark)
    ? pins[benchmark].tasks
    : [join(benchmark, 'tasks'), benchmark, 'tasks', '.'];
  return folders.map((folder) => join(root, folder, task));
}

/** A pair whose task is not there is listed all the same, and left out when it is loaded. */
export async function readSuite(file: string, label: string, environment: Environment): Promise<Listed[]> {
  const { pairs } = parseData(await readText(file), 'JSON', suite, `The suite ${label}`);
  const searched = new Map<string, Located[]>();
  const listed: Listed[] = [];
  for (const pair of pairs) {
    const root = rootOf(pair, file, label, environment);
    const places = placesOf(pair, root);
    const place = places.find(isFolder);
    if (place !== undefined && !searched.has(place)) searched.set(place, await discover(place, 0));
    const there = searched.get(place ?? '') ?? [];
    const match =
      there.find(({ name }) => name === pair.task) ??
      there.find(({ name, path }) => name === basename(path).normalize());
    const missing = `There is no such task at ${place ?? places.join(' or ')}. Set the pair's path in ${label}.`;
    const paths = pair.skill_paths ?? pair.skills?.map((skill) => `skills/${skill}`) ?? [];
    listed.push({
      ...(match ?? { path: place ?? places[0] ?? root, load: failing(missing) }),
      benchmark: pair.benchmark,
      name: pair.task,
      ...(paths.length > 0 && { skills: { names: pair.skills ?? paths.map((skill) => basename(skill)), root, paths } }),
    });
  }
  return listed;
}
