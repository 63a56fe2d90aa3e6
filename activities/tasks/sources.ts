import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Environment } from '../../config/environment';
import { codeOf, InputError, messageOf } from '../../config/faults';
import { discover, MAX_SEARCH_DEPTH } from './discover';
import { fetchedNames, isBenchmarkName, paperSuites, pins, requireFetched } from './fetched';
import { isFolder } from './folder';
import { readSuite, type Listed } from './suite';

export const MAX_TASKS = 50_000;

/** Files that stand for the folder that they lie in. */
const MARKER = /^(task\.toml|instruction\.md|task\.md|criteria\.json|evals\.json|skill\.md)$/i;

async function tasksOf(source: string, environment: Environment): Promise<Listed[]> {
  const suite = paperSuites.get(source);
  if (suite) return readSuite(join(requireFetched(environment, 'paper', source), suite), source, environment);
  if (isBenchmarkName(source)) {
    const root = requireFetched(environment, source, source);
    const folders = pins[source].tasks.map((folder) => join(root, folder)).filter(isFolder);
    const found = await Promise.all(folders.map((folder) => discover(folder, 1)));
    return found.flat().map((task) => ({ ...task, benchmark: source }));
  }
  if (!existsSync(source)) {
    throw new InputError(
      `${source} does not exist. Name a task, a folder of tasks, a suite file, or one of ${fetchedNames.join(', ')}.`,
    );
  }
  if (isFolder(source)) return discover(source);
  return MARKER.test(basename(source)) ? discover(dirname(source)) : readSuite(source, source, environment);
}

/** Finds and names the sources' tasks. A task that is named twice counts once; two tasks with one name are refused. */
export async function locateTasks(sources: string[], environment: Environment): Promise<Listed[]> {
  const byName = new Map<string, Listed>();
  const byPlace = new Map<string, Listed>();
  for (const source of sources) {
    const tasks = await tasksOf(source, environment).catch((error: unknown) => {
      throw codeOf(error) === undefined ? error : new InputError(`${source} cannot be read: ${messageOf(error)}.`);
    });
    if (tasks.length === 0) {
      throw new InputError(
        `${source} holds no task, down to ${MAX_SEARCH_DEPTH} folders deep. A task's folder has task.toml, or task.md ` +
          "with a verifier or a rubric; a skill's tasks are in its evals/, which `skillfit draft` can write.",
      );
    }
    for (const task of tasks) {
      const [name, place] = [JSON.stringify([task.benchmark, task.name]), JSON.stringify([task.path, task.name])];
      const first = byName.get(name) ?? byPlace.get(place);
      if (first && first.path !== task.path) {
        throw new InputError(
          `Two tasks are named ${task.benchmark}/${task.name}: ${first.path} and ${task.path}. ` +
            'Rename one folder, or give them names in a suite.',
        );
      }
      if (first) {
        first.skills ??= task.skills;
      } else {
        byName.set(name, task);
        byPlace.set(place, task);
      }
    }
    if (byName.size > MAX_TASKS) throw new InputError(`The sources hold more than the limit of ${MAX_TASKS} tasks.`);
  }
  return [...byName.values()];
}
