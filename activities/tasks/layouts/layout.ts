import type { Hash } from '../../../config/records/format';
import type { Task, TreeEntry } from '../../../config/records/task';
import type { Blobs } from '../../store/blobs';
import type { Folder } from '../folder';

export interface LoadContext {
  blobs: Blobs;
  /** Where tasks with no environment of their own run. */
  rubricImage: { image: string | null; context: Hash | null };
  /** The entries of a skill that lies outside the task. It is read once, however many tasks share it. */
  sharedSkill(root: Folder, path: string): Promise<TreeEntry[]>;
  /** The skills that a suite gives a task that has none of its own. */
  suiteSkills: (() => Promise<TreeEntry[]>) | undefined;
}

export interface Found {
  name: string;
  /** Throws an `InputError` with the reason for which the task is left out. */
  load: (context: LoadContext) => Promise<Task>;
}

/** One way of laying tasks out on disk. */
export interface Layout {
  /** Whether a folder with these names in it is of this layout, even if it lacks a part. */
  claims(names: ReadonlySet<string>, folder: Folder): boolean;
  tasks(folder: Folder): Found[] | Promise<Found[]>;
}

/** For a layout in which a folder is one task, and gives it its name. */
export function oneTask(load: (folder: Folder, context: LoadContext) => Promise<Task>): Layout['tasks'] {
  return (folder) => [{ name: folder.name, load: (context) => load(folder, context) }];
}
