import { jStat } from 'jstat';
import { EPSILON, mean, sum, variance } from './numbers';

/** A mean difference of scores, its 95% interval, and the two-sided p-value that agrees with that interval. */
export interface Interval {
  gain: number;
  low: number;
  high: number;
  p: number;
}

/** The chance of calling a gain where there is none. As much again goes to calling a loss. */
export const ONE_SIDED = 0.025;

/**
 * Student's t over one difference per task, with two pseudo-tasks at +1 and −1. They keep the interval wide where
 * tasks are few or all alike. `gain` is the mean of the real tasks alone.
 */
export function interval(differences: number[]): Interval {
  return stratifiedInterval([differences]);
}

/** The same with every stratum weighted equally. Each has its own pseudo-tasks; degrees of freedom are Welch's. */
export function stratifiedInterval(strata: number[][]): Interval {
  const parts = strata.map((differences) => {
    const padded = [...differences, 1, -1];
    return { centre: mean(padded), share: variance(padded) / padded.length, df: padded.length - 1 };
  });
  const centre = mean(parts.map((part) => part.centre));
  const total = sum(parts.map(({ share }) => share));
  const df = total ** 2 / sum(parts.map((part) => part.share ** 2 / part.df));
  const error = Math.sqrt(total) / strata.length;
  const reach = jStat.studentt.inv(1 - ONE_SIDED, df) * error;
  const gain = mean(strata.map(mean));
  return {
    gain,
    // The pseudo-tasks of many small strata can pull the centre further from the gain than the interval reaches.
    low: Math.max(-1, Math.min(centre - reach, gain)),
    high: Math.min(1, Math.max(centre + reach, gain)),
    p: Math.min(1, 2 * jStat.studentt.cdf(-Math.abs(centre) / error, df)),
  };
}

export interface Signs {
  up: number;
  down: number;
  tied: number;
  p: number;
}

/** The exact two-sided sign test. Ties are set aside. */
export function signTest(gains: number[]): Signs {
  const up = gains.filter((gain) => gain > EPSILON).length;
  const down = gains.filter((gain) => gain < -EPSILON).length;
  const p = up === down ? 1 : Math.min(1, 2 * jStat.ibeta(0.5, Math.max(up, down), Math.min(up, down) + 1));
  return { up, down, tied: gains.length - up - down, p };
}

/** Holm's adjustment of a family of p-values, in the order given. */
export function holm(ps: number[]): number[] {
  const adjusted = [...ps];
  let floor = 0;
  for (const [rank, [index, p]] of [...ps.entries()].sort((a, b) => a[1] - b[1]).entries()) {
    adjusted[index] = floor = Math.min(1, Math.max(floor, p * (ps.length - rank)));
  }
  return adjusted;
}
