import { existsSync, realpathSync } from 'node:fs';
import { relative } from 'node:path';
import type { Environment } from '../../config/environment';
import { taskKey } from '../analysis/groups';
import { fetchedFolder, isBenchmarkName } from '../tasks/fetched';
import { isInside } from '../tasks/folder';
import type { Listed, SuitePair } from '../tasks/suite';
import type { PairName } from './select';

/**
 * The pairs as a suite lists them, so that it works wherever it is saved. A fetched task's path is relative to its
 * benchmark, which holds on any machine; a local task's is absolute. A pair that is not among `tasks` gets no path.
 */
export function suitePairs(pairs: PairName[], tasks: Listed[], environment: Environment): SuitePair[] {
  const located = new Map(tasks.map((task) => [taskKey({ benchmark: task.benchmark, task: task.name }), task]));
  return pairs.map((pair) => {
    const task = located.get(taskKey(pair));
    if (!task) return pair;
    const folder = isBenchmarkName(pair.benchmark) ? fetchedFolder(environment, pair.benchmark) : undefined;
    const root = folder !== undefined && existsSync(folder) ? realpathSync.native(folder) : undefined;
    const fetched = root !== undefined && isInside(root, task.path);
    const { skills } = task;
    return {
      ...pair,
      path: fetched ? relative(root, task.path) : task.path,
      ...(skills && { skills: skills.names, skill_paths: skills.paths, ...(!fetched && { root: skills.root }) }),
    };
  });
}
