import type { RewritePlace } from '../../config/records/rewrite';
import type { Cell } from '../../config/records/rollout';
import { sha256 } from './blobs';

/** The arm leads, so that a listing alone counts progress by arm. The rest is hashed, since names may hold anything. */
function idOf(arm: string, round: number, rest: unknown[]): string {
  return `${arm}.${round}.${sha256(JSON.stringify([arm, ...rest])).slice(0, 20)}`;
}

export function cellId({ experiment, benchmark, task, executor, rewriter, arm, round, repeat, phase }: Cell): string {
  return idOf(arm, round, [experiment, benchmark, task, executor, rewriter, repeat, phase ?? null]);
}

export function rewriteId(place: RewritePlace): string {
  const { experiment, benchmark, task, executor, tools, rewriter, arm, round, repeat } = place;
  return idOf(arm, round, [experiment, benchmark, task, executor, tools, rewriter, repeat]);
}

export function armOf(id: string): string {
  return id.split('.').slice(0, -2).join('.');
}

/** One key for a task within a campaign. */
export function taskId({ benchmark, task }: { benchmark: string; task: string }): string {
  return sha256(JSON.stringify([benchmark, task])).slice(0, 20);
}
