import { outcomes, type Outcome, type Rewrite } from '../../config/records/rewrite';
import type { Cell, Check, Rollout } from '../../config/records/rollout';
import type { Side } from './design';
import { groupsOf, taskKey } from './groups';

export interface CheckChanges {
  fixed: string[];
  broken: string[];
}

/** A check that only one of the two rollouts ran, or that either skipped, is neither fixed nor broken. */
export function checkChanges(before: Check[], after: Check[]): CheckChanges {
  const was = new Map(before.map(({ name, status }) => [name, status]));
  const went = (from: Check['status'], to: Check['status']): string[] =>
    after.filter(({ name, status }) => status === to && was.get(name) === from).map(({ name }) => name);
  return { fixed: went('failed', 'passed'), broken: went('passed', 'failed') };
}

/**
 * Finds the rollout that shows how things stood before another: the previous round of its chain, which for round 1 is
 * round 0's baseline, or in a one-shot experiment the baseline beside it.
 */
export function predecessors<T extends { cell: Cell }>(rollouts: T[]): (rollout: T) => T | undefined {
  const keyOf = (cell: Cell): string =>
    JSON.stringify([
      cell.experiment,
      taskKey(cell),
      cell.executor,
      cell.repeat,
      cell.phase,
      cell.rewriter,
      cell.arm,
      cell.round,
    ]);
  const byCell = new Map(rollouts.map((rollout) => [keyOf(rollout.cell), rollout]));
  return ({ cell }) => {
    const baseline = (round: number): T | undefined =>
      byCell.get(keyOf({ ...cell, rewriter: null, arm: 'baseline', round }));
    if (cell.round === 0) return undefined;
    if (cell.round > 1 && cell.phase !== 'race' && cell.phase !== 'held-out') {
      return byCell.get(keyOf({ ...cell, round: cell.round - 1 }));
    }
    return baseline(0) ?? (cell.arm === 'baseline' ? undefined : baseline(1));
  };
}

export interface GateCount extends Side {
  rewrites: number;
  outcomes: Record<Outcome, number>;
  /** Rewrites after which the skill carried a seen token. */
  carryingSeen: number;
}

export function gateCounts(rewrites: Rewrite[], sideOf: (place: Rewrite['request']['place']) => Side): GateCount[] {
  return groupsOf(rewrites, ({ request }) => [sideOf(request.place)]).map((own) => ({
    ...sideOf(own[0].request.place),
    rewrites: own.length,
    outcomes: Object.fromEntries(
      outcomes.map((outcome) => [outcome, own.filter((rewrite) => rewrite.outcome === outcome).length]),
    ) as Record<Outcome, number>,
    carryingSeen: own.filter(({ seenTokens }) => seenTokens.length > 0).length,
  }));
}

export interface CheckCount {
  /** Rollouts that were scored, as was the one before, and had checks. */
  compared: number;
  fixed: number;
  broken: number;
}

export function checkCount(rollouts: Rollout[], before: (rollout: Rollout) => Rollout | undefined): CheckCount {
  const count = { compared: 0, fixed: 0, broken: 0 };
  for (const rollout of rollouts) {
    const earlier = before(rollout);
    if (!earlier || [earlier, rollout].some(({ score, checks }) => score === null || checks.length === 0)) continue;
    const { fixed, broken } = checkChanges(earlier.checks, rollout.checks);
    count.compared += 1;
    count.fixed += fixed.length;
    count.broken += broken.length;
  }
  return count;
}
