import { join, posix } from 'node:path';
import pLimit from 'p-limit';
import type { Environment } from '../../config/environment';
import { InputError } from '../../config/faults';
import type { Hash } from '../../config/records/format';
import { task as taskRecord, type LeftOut, type Pair, type TreeEntry } from '../../config/records/task';
import { documentEntries, skillEntries } from '../skills/bundle';
import type { Blobs } from '../store/blobs';
import { Folder } from './folder';
import { rubricImage } from './layouts/judged';
import type { LoadContext } from './layouts/layout';
import { locateTasks } from './sources';
import type { Listed } from './suite';

export interface LoadOptions {
  blobs: Blobs;
  environment: Environment;
  /** For rubric tasks, in place of the default image. */
  image?: string;
  dockerfile?: string;
}

/** A suite that lists other skills than the task has describes another pair. */
async function requireListedSkills(blobs: Blobs, bundle: Hash | null, listed: string[]): Promise<void> {
  const paths = documentEntries(bundle === null ? [] : await blobs.readTree(bundle)).map(({ path }) => path);
  const held = paths.map((path) => posix.dirname(path));
  // The authors' suites list only the skills that are spelt `<folder>/SKILL.md`.
  const unlisted = held.filter(
    (name) => !listed.includes(name) && !name.includes('/') && paths.includes(`${name}/SKILL.md`),
  );
  if (unlisted.length === 0 && listed.every((name) => held.includes(name))) return;
  throw new InputError(
    `The suite lists the skills ${listed.join(', ')}, but the task has ${held.join(', ') || 'none'}.`,
  );
}

async function loadPair(listed: Listed, shared: Omit<LoadContext, 'suiteSkills'>): Promise<Pair | LeftOut> {
  const { skills } = listed;
  const names = { benchmark: listed.benchmark, task: listed.name };
  const suiteSkills =
    skills &&
    (async (): Promise<TreeEntry[]> => {
      const root = new Folder(skills.root);
      return (await Promise.all([...new Set(skills.paths)].map((path) => shared.sharedSkill(root, path)))).flat();
    });
  try {
    const task = taskRecord.parse(await listed.load({ ...shared, suiteSkills }));
    if (skills) await requireListedSkills(shared.blobs, task.skill, skills.names);
    return { ...names, snapshot: await shared.blobs.addRecord(task), skill: task.skill, scoring: task.scoring.kind };
  } catch (error) {
    if (error instanceof InputError) return { ...names, reason: error.message };
    throw error;
  }
}

/**
 * Snapshots the tasks of some sources: paths, absolute or from the working folder, and fetched names. A source that
 * holds no task is an `InputError`. A task that will not load is left out, with the reason.
 */
export async function loadTasks(
  sources: string[],
  { blobs, environment, image, dockerfile }: LoadOptions,
): Promise<{ pairs: Pair[]; leftOut: LeftOut[] }> {
  const tasks = await locateTasks(sources, environment);
  const skills = new Map<string, Promise<TreeEntry[]>>();
  const sharedSkill = (root: Folder, path: string): Promise<TreeEntry[]> => {
    const key = join(root.path, path);
    const entries = skills.get(key) ?? skillEntries(blobs, root, path);
    skills.set(key, entries);
    return entries;
  };
  const shared = { blobs, sharedSkill, rubricImage: await rubricImage(blobs, image, dockerfile) };
  const limit = pLimit(16);
  const loaded = await Promise.all(tasks.map((task) => limit(loadPair, task, shared))).finally(limit.clearQueue);
  return {
    pairs: loaded.filter((result) => 'snapshot' in result),
    leftOut: loaded.filter((result) => 'reason' in result),
  };
}
