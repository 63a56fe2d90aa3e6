import { jStat } from 'jstat';
import { ONE_SIDED } from './interval';

/** A gain "would show" if it is told apart in this share of campaigns. */
const POWER = 0.8;
/** Estimates of what it would take aim at the gain that was seen, or at this if that was smaller. */
const SMALLEST_AIM = 0.05;
const MOST_TASKS = 1_000_000;
const MOST_REPEATS = 100;

const MARGIN = jStat.normal.inv(POWER, 0, 1);
/** How many standard errors a gain must be for a test with no pseudo-tasks to show it. */
const DISTANCE = jStat.normal.inv(1 - ONE_SIDED, 0, 1) + MARGIN;

/** Whether `interval` would exclude zero, where the tasks' differences have this mean and variance. */
function wouldShow(gain: number, spread: number, tasks: number): boolean {
  const padded = tasks + 2;
  const centre = (gain * tasks) / padded;
  const squares = (tasks - 1) * spread + tasks * gain ** 2 + 2 - padded * centre ** 2;
  const reach = jStat.studentt.inv(1 - ONE_SIDED, padded - 1) * Math.sqrt(squares / (padded - 1) / padded);
  return centre - reach >= (MARGIN * Math.sqrt(tasks * spread)) / padded;
}

/** The least whole number in the range that is enough, given that all above it are too. */
function least(from: number, to: number, enough: (count: number) => boolean): number | null {
  if (from > to || !enough(to)) return null;
  while (from < to) {
    const middle = Math.floor((from + to) / 2);
    if (enough(middle)) to = middle;
    else from = middle + 1;
  }
  return to;
}

/** The variance of a pass/fail task's difference at its noisiest, with the two pass rates either side of a half. */
const coinSpread = (gain: number, repeats: number): number => (1 - gain ** 2) / 2 / repeats;

function leastGain(shows: (gain: number) => boolean): number | null {
  const points = least(1, 100, (count) => shows(count / 100));
  return points === null ? null : points / 100;
}

/**
 * The smallest true gain, in (0, 1], that a campaign of pass/fail tasks would show four times in five. Null when the
 * tasks are too few for any gain to show. `repeats` counts a task's paired cells: repeats times executors.
 */
export function smallestGain({ tasks, repeats }: { tasks: number; repeats: number }): number | null {
  return leastGain((gain) => wouldShow(gain, coinSpread(gain, repeats), tasks));
}

/** The same for `fit`'s permutation test, over its held-out tasks. */
export function smallestHeldOutGain({ tasks, trials }: { tasks: number; trials: number }): number | null {
  // A task gives at best p = 1 / C(2 × trials, trials).
  let labellings = 1;
  for (let taken = 1; taken <= trials; taken++) labellings *= (trials + taken) / taken;
  if (labellings ** -tasks > ONE_SIDED) return null;
  // Pass/fail sums move in steps, and a gain has to clear half a step more.
  const halfStep = 1 / (tasks * trials);
  return leastGain((gain) => gain - halfStep >= DISTANCE * Math.sqrt(coinSpread(0, trials) / tasks)) ?? 1;
}

/** What would show a difference of the size `aim`. Either count is a total, and null when none within reach would do. */
export interface Needed {
  aim: number;
  tasks: number | null;
  repeats: number | null;
}

interface Seen {
  gain: number;
  tasks: number;
  repeats: number;
}

/** `spread` is the variance of the tasks' differences, and `noise` the part of it that repeats average away. */
export function needed({ gain, tasks, repeats, spread, noise }: Seen & { spread: number; noise: number }): Needed {
  const aim = Math.max(Math.abs(gain), SMALLEST_AIM);
  return {
    aim,
    tasks: least(tasks, MOST_TASKS, (count) => wouldShow(aim, spread, count)),
    repeats: least(repeats, MOST_REPEATS, (count) => wouldShow(aim, spread - noise * (1 - repeats / count), tasks)),
  };
}

/** For the permutation test, whose standard `error` falls with the root of tasks and of trials alike. */
export function neededHeldOut({ gain, tasks, repeats, error }: Seen & { error: number }): Needed {
  const aim = Math.max(Math.abs(gain), SMALLEST_AIM);
  const times = Math.max(1, ((DISTANCE * error) / aim) ** 2);
  const trials = Math.ceil(repeats * times);
  return { aim, tasks: Math.ceil(tasks * times), repeats: trials <= MOST_REPEATS ? trials : null };
}
