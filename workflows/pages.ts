import { continueAsNew } from '@temporalio/workflow';
import type { Run, Stage } from '../config/work';
import { step } from './activities';
import { failIf, inWindow } from './window';

/** Items in one history. Each takes under twenty events. */
const PAGE = 500;

/** Where a workflow that continued as new goes on. */
export interface Bookmark {
  from: number;
  failure?: string;
}

/**
 * Works through one page of a stage's list, and continues as new for the next. The calling workflow's arguments are
 * `(run, stage, bookmark)`.
 */
export async function workPage<T>(
  run: Run,
  stage: Stage,
  bookmark: Bookmark,
  work: (item: T) => Promise<unknown>,
  afterPage?: () => Promise<void>,
): Promise<void> {
  const { from } = bookmark;
  const items = (await step(`from ${from + 1} of ${stage.list.length}`).page(stage.list, from, from + PAGE)) as T[];
  const to = from + items.length;
  const failure = (await inWindow(items, stage.window, work)) ?? bookmark.failure;
  await afterPage?.();
  if (to < stage.list.length) await continueAsNew(run, stage, { from: to, failure });
  failIf(failure);
}
