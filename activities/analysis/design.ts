import type { Experiment } from '../../config/experiment';
import type { Rollout } from '../../config/records/rollout';

/** The kinds that compare arms over all pairs. `fit` has an analysis of its own. */
export type Study = Exclude<Experiment, { kind: 'fit' }>;

/** One side of a comparison. `rewriter` is a model, `self`, or null under `baseline` and `no-skill`. */
export interface Side {
  arm: string;
  rewriter: string | null;
}

export interface Question {
  side: Side;
  against: Side;
}

export const BASELINE: Side = { arm: 'baseline', rewriter: null };
export const NO_SKILL: Side = { arm: 'no-skill', rewriter: null };

/** What an experiment compares. It follows from the campaign file alone, so no result has a say in it. */
export interface Design {
  /** The rounds in which sides meet. Verdicts speak of the last. */
  rounds: number[];
  /** Each side against the reference. The first is the experiment's main question. */
  gains: [Question, ...Question[]];
  /** The first arm against each of the others, rewriter by rewriter. */
  gaps: Question[];
}

export function designOf(study: Study): Design {
  if (study.kind === 'evaluate') return { rounds: [0], gains: [{ side: BASELINE, against: NO_SKILL }], gaps: [] };
  const sides = (study.kind === 'adapt' ? study.rewriters : [study.rewriter]).map((rewriter) =>
    study.arms.map((arm): Side => ({ arm, rewriter })),
  );
  return {
    rounds: Array.from({ length: study.kind === 'adapt' ? 1 : study.rounds }, (_, index) => index + 1),
    gains: sides.flat().map((side) => ({ side, against: BASELINE })) as Design['gains'],
    gaps: sides.flatMap(([first, ...others]) => others.map((against) => ({ side: first!, against }))),
  };
}

export function onSide(rollouts: Rollout[], { arm, rewriter }: Side): Rollout[] {
  return rollouts.filter(
    ({ cell }) => cell.arm === arm && cell.rewriter === (rewriter === 'self' ? cell.executor : rewriter),
  );
}
