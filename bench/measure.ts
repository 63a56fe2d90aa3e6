import type { Workspace } from './workspace';

export interface Bench {
  /** The installed package's folder. */
  installed: string;
  /** A count at this run's size. At size 1 it is `usual`. */
  scaled(usual: number, least?: number): number;
  /** A fresh folder with a home of its own. */
  workspace(): Workspace;
}

export interface Figure {
  name: string;
  /** Null where it could not be measured, and `note` says why. */
  value: number | null;
  unit: string;
  atLeast?: number;
  atMost?: number;
  note?: string;
}

/** Each file in `measures/` exports one. It throws unless every rollout that it timed was scored as scripted. */
export type Measure = (bench: Bench) => Promise<Figure[]>;

export async function secondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  if (low === undefined || high === undefined) throw new Error('Nothing was measured.');
  return (low + high) / 2;
}

export async function medianSeconds(times: number, work: () => Promise<unknown>): Promise<number> {
  const seconds: number[] = [];
  while (seconds.length < times) seconds.push(await secondsOf(work));
  return median(seconds);
}
