/** The race between a chain's versions, by successive halving. Versions are named by their round. */
import { mean, sum } from '../analysis/numbers';

/** A version's scores so far, by practice task. Unscored rollouts are not in it. */
export type Scores = Map<string, number[]>;

/** In the first heat a version gets at least this many rollouts, however few the tasks are. */
const FIRST_HEAT = 10;

export interface Heat {
  /** How many versions run in it. */
  versions: number;
  /** The repeats that each of them runs on every practice task. */
  repeats: number[];
}

/** Every heat costs about the same, so the closer contests at the end get more rollouts each. */
export function heats(versions: number, tasks: number): Heat[] {
  const passes = Math.ceil(FIRST_HEAT / Math.max(1, tasks));
  const all: Heat[] = [];
  for (let left = versions, done = 0; left > 1; left = Math.ceil(left / 2)) {
    const length = Math.round((passes * versions) / left);
    all.push({ versions: left, repeats: Array.from({ length }, () => ++done) });
  }
  return all;
}

/**
 * The better half, best first. Versions are compared on the tasks that all of them have a score on, so that an unscored
 * cell helps nobody. Of two that tie, the later one goes on, since it has seen more evidence.
 */
export function betterHalf(field: Map<number, Scores>): number[] {
  const all = [...field.values()];
  const shared = [...(all[0]?.keys() ?? [])].filter((task) => all.every((scores) => scores.get(task)?.length));
  const total = (scores: Scores): number => sum(shared.map((task) => mean(scores.get(task) ?? [])));
  return [...field]
    .map(([round, scores]) => ({ round, total: Math.round(total(scores) * 1e9) }))
    .sort((a, b) => b.total - a.total || b.round - a.round)
    .slice(0, Math.ceil(field.size / 2))
    .map(({ round }) => round);
}
