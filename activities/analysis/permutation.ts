import { seededRandom, sum } from './numbers';

/** One task's scores under the two skills. */
export interface Trials {
  revised: number[];
  original: number[];
}

export interface Permutation {
  /** One-sided: the chance of a gain at least as large, were the two skills alike on every task. */
  p: number;
  /** False where there are too many distinct sums to count, and `p` comes from `DRAWS` seeded shuffles. */
  exact: boolean;
}

export const DRAWS = 100_000;
const MOST_STEPS = 20_000_000;
const MOST_SUMS = 500_000;
/** Makes whole numbers of everyday fractions, so that equal sums meet exactly. */
const SCALE = 720_720_000;

/** A task's scores as whole numbers, of which the first `drawn` are the revised skill's. */
interface Urn {
  values: number[];
  drawn: number;
}

/** The chance of each sum. */
type Sums = Map<number, number>;

/**
 * Permutes the skills' labels within each task. The statistic is the mean over tasks of the difference of means, so
 * every task weighs the same, whatever its counts. A task with no score under one skill says nothing and is passed over.
 */
export function permutationTest(tasks: Trials[], seed = 1): Permutation {
  const urns = tasks
    .filter(({ revised, original }) => revised.length > 0 && original.length > 0)
    .map(({ revised, original }): Urn => {
      // With the task's total fixed, the difference of means rises with the revised sum, at this rate.
      const weight = 1 / revised.length + 1 / original.length;
      return {
        values: [...revised, ...original].map((score) => Math.round(score * weight * SCALE)),
        drawn: revised.length,
      };
    });
  // Each value is off by half a unit at most. A sum within that of the observed one is a tie, and counts against it.
  const bar = sum(urns.map(({ values, drawn }) => sum(values.slice(0, drawn)) - drawn));
  const sums = exactSums(urns);
  if (!sums) return { p: sampled(urns, bar, seed), exact: false };
  return { p: Math.min(1, sum([...sums].map(([total, chance]) => (total >= bar ? chance : 0)))), exact: true };
}

function add(sums: Sums, total: number, chance: number): void {
  if (chance > 0) sums.set(total, (sums.get(total) ?? 0) + chance);
}

function exactSums(urns: Urn[]): Sums | undefined {
  let sums: Sums = new Map([[0, 1]]);
  for (const [index, urn] of urns.entries()) {
    const own = sumsOf(urn);
    if (!own || sums.size * own.size * (urns.length - index) > MOST_STEPS) return undefined;
    const next: Sums = new Map();
    for (const [total, chance] of sums) {
      for (const [part, share] of own) add(next, total + part, chance * share);
      if (next.size > MOST_SUMS) return undefined;
    }
    sums = next;
  }
  return sums;
}

/** Goes through the values once, taking each with the chance that a random draw would. */
function sumsOf({ values, drawn }: Urn): Sums | undefined {
  let byTaken: Sums[] = [new Map([[0, 1]])];
  let steps = 0;
  for (const [index, value] of values.entries()) {
    const next = Array.from({ length: byTaken.length + 1 }, (): Sums => new Map());
    for (const [taken, sums] of byTaken.entries()) {
      const take = (drawn - taken) / (values.length - index);
      for (const [total, chance] of sums) {
        add(next[taken]!, total, chance * (1 - take));
        add(next[taken + 1]!, total + value, chance * take);
      }
    }
    byTaken = next;
    const size = sum(byTaken.map((sums) => sums.size));
    steps += size;
    if (size > MOST_SUMS || steps > MOST_STEPS) return undefined;
  }
  return byTaken[drawn];
}

/** The observed labelling counts as one of the draws, which keeps the test valid. */
function sampled(urns: Urn[], bar: number, seed: number): number {
  const random = seededRandom(seed);
  let reached = 1;
  for (let draw = 0; draw < DRAWS; draw++) {
    let total = 0;
    for (const { values, drawn } of urns) {
      for (let index = 0, left = drawn; left > 0; index++) {
        if (random() * (values.length - index) >= left) continue;
        total += values[index]!;
        left--;
      }
    }
    if (total >= bar) reached++;
  }
  return reached / (DRAWS + 1);
}
