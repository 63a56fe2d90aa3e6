import type { ExperimentOf } from '../../config/experiment';
import type { Choice } from '../../config/records/campaign';
import type { Hash } from '../../config/records/format';
import type { Rollout } from '../../config/records/rollout';
import { compare, type Comparison } from './comparison';
import { runnable, type CampaignData } from './data';
import { groupBy, taskKey } from './groups';
import { ONE_SIDED } from './interval';
import { EPSILON, mean, sum, variance } from './numbers';
import { permutationTest, type Permutation, type Trials } from './permutation';
import { neededHeldOut, type Needed } from './power';
import { gateCounts, type GateCount } from './revisions';
import { effortOf, type Effort } from './spending';
import { comparedAs, counted, gainText, neededText, points, pText, range, type Direction } from './wording';

type Arms<T> = Record<'noSkill' | 'original' | 'revised', T>;

export interface HeldOutTask extends Arms<{ scores: number[]; mean: number | null; unscored: number }> {
  benchmark: string;
  task: string;
  /** Revised less original. Null unless both have a score. */
  gain: number | null;
}

export interface FitResult {
  kind: 'fit';
  name: string;
  executor: string;
  rewriter: string;
  /** Whether the winner may be offered as an improvement. */
  better: boolean;
  direction: Direction;
  sentence: string;
  notes: string[];
  /** The bundles that met on the held-out tasks. */
  original: Hash | null;
  winner: { round: number; skill: Hash } | null;
  /** Practice results. They chose the winner, so they flatter it and are never a finding. */
  versions: Choice['versions'];
  /** One-sided, for a gain. Null until the held-out rollouts are complete. */
  test: Permutation | null;
  /** The winner against the original and against no skill, with intervals across tasks. */
  gain: Comparison;
  overNoSkill: Comparison;
  tasks: HeldOutTask[];
  /** Those on which the winner's mean is below the original's. */
  worse: HeldOutTask[];
  /** For one held-out rollout. */
  effort: Arms<Effort | null>;
  needed: Needed | null;
  /** Held-out cells that are planned and have no sound record. */
  missing: number;
  /** Whether the judge was also the executor or the rewriter. */
  judgedItself: boolean;
  gate: GateCount[];
}

/** `data` comes from `readCampaign`. */
export function fitResult(data: CampaignData, experiment: ExperimentOf<'fit'>): FitResult {
  const { name, executor, arm, trials, seed } = experiment;
  const rewriter = experiment.rewriter === 'self' ? executor : experiment.rewriter;
  const choice = data.choices.find((one) => one.experiment === name);
  const winner = choice?.versions.find(({ round }) => round === choice.winner);
  const heldOut = data.rollouts.filter(({ cell }) => cell.experiment === name && cell.phase === 'held-out');
  const tasks = [...groupBy(heldOut, ({ cell }) => taskKey(cell)).values()].map((own) => taskResult(own, arm));
  const planned = runnable(data, data.plan.splits[name]?.heldOut ?? []);
  const ended = heldOut.filter(({ cell }) => planned.has(taskKey(cell))).length;
  const missing = choice?.winner === null ? 0 : Math.max(0, 3 * trials * planned.size - ended);
  const rewrites = [...data.rewrites.values()].filter(({ request }) => request.place.experiment === name);
  const judged = selfJudged(data, heldOut, { executor, rewriter });
  const result: FitResult = {
    kind: 'fit',
    name,
    executor,
    rewriter,
    better: false,
    direction: 'pending',
    sentence: '',
    notes: judged.map((role) => `The ${role} was also the judge: a model judged itself, and may favour its own work.`),
    original: choice?.versions[0]?.skill ?? null,
    winner: winner ? { round: winner.round, skill: winner.skill } : null,
    versions: choice?.versions ?? [],
    test: null,
    gain: compareWith(tasks, 'original'),
    overNoSkill: compareWith(tasks, 'noSkill'),
    tasks,
    worse: tasks.filter(({ gain }) => gain !== null && gain < -EPSILON),
    effort: byArm(heldOut, arm, effortOf),
    needed: null,
    missing,
    judgedItself: judged.length > 0,
    gate: gateCounts(rewrites, () => ({ arm, rewriter })),
  };
  if (choice?.winner === null) {
    const sentence = `For ${executor}, no revision was left to try against the original skill, so there is no better one to offer.`;
    return { ...result, direction: 'undecided', sentence };
  }
  const { estimate } = result.gain;
  if (!winner || missing > 0 || !estimate) {
    const why = !winner
      ? 'no version has been chosen to meet the original'
      : missing > 0
        ? `${counted(missing, 'held-out rollout')} still to run`
        : 'no held-out task was scored under both skills';
    return { ...result, sentence: `For ${executor} there is no verdict: ${why}.` };
  }

  const scores = tasks
    .filter(({ gain }) => gain !== null)
    .map((task) => ({ revised: task.revised.scores, original: task.original.scores }));
  const test = permutationTest(scores, seed);
  const swapped = scores.map((task) => ({ revised: task.original, original: task.revised }));
  const loss = estimate.gain < 0 ? permutationTest(swapped, seed) : undefined;
  const direction = test.p <= ONE_SIDED ? 'better' : loss && loss.p <= ONE_SIDED ? 'worse' : 'undecided';
  const { exact, p } = loss ?? test;
  const has = { tasks: scores.length, repeats: trials };
  const error = standardError(scores);
  const needed =
    direction === 'undecided' && error > EPSILON ? neededHeldOut({ ...has, gain: estimate.gain, error }) : null;
  const { unscored } = result.gain;
  const notes = [
    needed && neededText(needed, has, 'trial'),
    error <= EPSILON &&
      'On each task every rollout scored the same, so more trials would tell nothing. It takes tasks that the executor passes only sometimes.',
    `Across tasks the 95% interval is ${range(estimate)} points: that is what to expect on other tasks of this kind.`,
    result.overNoSkill.estimate && `Against no skill: ${gainText(result.overNoSkill.estimate)}.`,
    unscored.arm + unscored.reference > 0 &&
      `Unscored, and in no mean: ${counted(unscored.arm, 'rollout')} of the revised skill, ${unscored.reference} of the original.`,
  ].filter((note) => typeof note === 'string');
  return {
    ...result,
    better: direction === 'better',
    direction,
    sentence:
      `For ${executor}, on these held-out tasks, the revised skill ${comparedAs(direction)} the original: ` +
      `${points(estimate.gain)} points over ${counted(has.tasks, 'task')} (${exact ? 'exact' : 'sampled'} permutation test for a ${loss ? 'loss' : 'gain'}, ${pText(p)}).`,
    notes: [...notes, ...result.notes],
    test,
    needed,
  };
}

function byArm<T>(rollouts: Rollout[], arm: string, summary: (own: Rollout[]) => T): Arms<T> {
  const under = (name: string): T => summary(rollouts.filter(({ cell }) => cell.arm === name));
  return { noSkill: under('no-skill'), original: under('baseline'), revised: under(arm) };
}

function taskResult(rollouts: [Rollout, ...Rollout[]], arm: string): HeldOutTask {
  const arms = byArm(rollouts, arm, (own) => {
    const scores = own.flatMap(({ score }) => score ?? []);
    return { scores, mean: scores.length > 0 ? mean(scores) : null, unscored: own.length - scores.length };
  });
  const { benchmark, task } = rollouts[0].cell;
  const [revised, original] = [arms.revised.mean, arms.original.mean];
  return { benchmark, task, ...arms, gain: revised === null || original === null ? null : revised - original };
}

/** Trials have no partners, so here a task's two means are the pair. */
function compareWith(tasks: HeldOutTask[], reference: 'original' | 'noSkill'): Comparison {
  const cells = tasks.map((task) => ({
    task: taskKey(task),
    benchmark: task.benchmark,
    executor: '',
    score: task.revised.mean,
    reference: task[reference].mean,
  }));
  const unscored = (arm: keyof Arms<unknown>): number => sum(tasks.map((task) => task[arm].unscored));
  return { ...compare(cells), unscored: { arm: unscored('revised'), reference: unscored(reference) } };
}

/** Of the mean gain, under the permutation of labels. */
function standardError(tasks: Trials[]): number {
  const variances = tasks.map(
    ({ revised, original }) => variance([...revised, ...original]) * (1 / revised.length + 1 / original.length),
  );
  return Math.sqrt(sum(variances)) / tasks.length;
}

/** The roles that the judge also had. Two names for one model are the same model. */
function selfJudged({ plan }: CampaignData, rollouts: Rollout[], roles: Record<string, string>): string[] {
  const modelOf = (name: string): string => plan.campaign.models[name]?.model ?? name;
  const judges = new Set(rollouts.flatMap(({ judge }) => (judge ? [modelOf(judge.model)] : [])));
  const own = Object.entries(roles).flatMap(([role, name]) => (judges.has(modelOf(name)) ? [role] : []));
  return own.length > 0 ? [own.join(' and ')] : [];
}
