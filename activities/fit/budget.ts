import type { ExperimentOf } from '../../config/experiment';
import { heats } from './race';

/** The rollouts that `fit` takes, by arm, if every rewrite is accepted and something always fails. */
export function mostRollouts(
  { arm, rounds, trials }: ExperimentOf<'fit'>,
  practice: number,
  heldOut: number,
): Record<string, number> {
  const race = heats(rounds, practice).reduce(
    (sum, { versions, repeats }) => sum + versions * repeats.length * practice,
    0,
  );
  const test = heldOut * trials;
  return { baseline: practice + test, [arm]: (rounds - 1) * practice + race + test, 'no-skill': test };
}
