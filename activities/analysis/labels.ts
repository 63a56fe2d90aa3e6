import { failureModes, type Diagnosis, type FailureMode } from '../../config/records/rollout';
import type { CampaignData } from './data';
import { distinct, groupBy, groupsOf, taskKey } from './groups';

export interface ModeCount {
  /** Failed rollouts that got a label that held up, and those that did not. */
  labelled: number;
  unlabelled: number;
  modes: Record<FailureMode, number>;
  /** Labelled failures whose broken requirement the skill already stated. */
  stated: number;
}

/** Everything here is model-labelled. */
export interface Failures {
  diagnosers: string[];
  /** Whose round-0 failures give the pairs their labels: the weak tier, or all where no tiers are given. */
  executors: string[];
  /** Over those failures. */
  original: ModeCount;
  /** The labels that each pair carries, by `taskKey`. */
  pairs: Record<string, FailureMode[]>;
  /** Over every round. */
  byArm: (ModeCount & { experiment: string; executor: string; arm: string })[];
}

function modeCount(diagnoses: Diagnosis[]): ModeCount {
  const labelled = diagnoses.filter(({ mode }) => mode !== null);
  return {
    labelled: labelled.length,
    unlabelled: diagnoses.length - labelled.length,
    modes: Object.fromEntries(
      failureModes.map((name) => [name, labelled.filter(({ mode }) => mode === name).length]),
    ) as ModeCount['modes'],
    stated: labelled.filter(({ quote }) => quote !== null).length,
  };
}

export function failuresOf({ plan, rollouts, diagnoses }: CampaignData): Failures | null {
  const diagnosed = rollouts.flatMap(({ id, cell }) => {
    const diagnosis = diagnoses.get(id);
    return diagnosis ? [{ ...diagnosis, cell }] : [];
  });
  if (diagnosed.length === 0) return null;
  const { models } = plan.campaign;
  const all = distinct(rollouts.map(({ cell }) => cell.executor));
  const executors = all.some((name) => models[name]?.tier) ? all.filter((name) => models[name]?.tier === 'weak') : all;
  const original = diagnosed.filter(
    ({ cell }) => cell.round === 0 && cell.arm === 'baseline' && executors.includes(cell.executor),
  );
  return {
    diagnosers: distinct(diagnosed.map(({ diagnoser }) => diagnoser)),
    executors,
    original: modeCount(original),
    pairs: Object.fromEntries(
      [...groupBy(original, ({ cell }) => taskKey(cell))].map(([task, own]) => [
        task,
        failureModes.filter((name) => own.some(({ mode }) => mode === name)),
      ]),
    ),
    byArm: groupsOf(diagnosed, ({ cell }) => [cell.experiment, cell.executor, cell.arm]).map((own) => {
      const { experiment, executor, arm } = own[0].cell;
      return { experiment, executor, arm, ...modeCount(own) };
    }),
  };
}
