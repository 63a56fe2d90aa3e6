import type { ExperimentOf } from '../../config/experiment';
import { InputError } from '../../config/faults';
import { rewritersOf } from '../../config/parse';
import type { Choice } from '../../config/records/campaign';
import { FORMAT, type Hash } from '../../config/records/format';
import type { RewritePlace, RewriteRequest } from '../../config/records/rewrite';
import type { Cell, Rollout } from '../../config/records/rollout';
import type { Pair } from '../../config/records/task';
import type { Stage, Trial } from '../../config/work';
import { mean } from '../analysis/numbers';
import { skillOf, toolsOf } from '../planning/cells';
import { storeStage } from '../planning/lists';
import { demandOf } from '../planning/schedule';
import type { Running } from '../running';
import { sha256 } from '../store/blobs';
import { cellId, rewriteId, taskId } from '../store/ids';
import { betterHalf, heats, type Scores } from './race';

/** Failed tasks in one rewrite's evidence: enough to show what they share, few enough for each to be read. */
const EVIDENCE = 4;

type Phase = NonNullable<Cell['phase']>;

/** A choice is stored for good, so none is made on rollouts that mostly have no score. */
function requireScores(rollouts: Rollout[]): void {
  const unscored = rollouts.filter(({ score }) => score === null);
  if (unscored.length * 2 < rollouts.length) return;
  throw new Error(
    `\`fit\` cannot go on: ${unscored.length} of ${rollouts.length} practice rollouts are unscored. ${unscored[0]?.reason}`,
  );
}

/** What a `fit` experiment does next, worked out from its records. Only `heldOut` touches a held-out task. */
export class FitSteps {
  private constructor(
    private readonly running: Running,
    private readonly experiment: ExperimentOf<'fit'>,
    private readonly tasks: { practice: Pair[]; heldOut: Pair[]; first: Pair },
    private readonly workers: number,
  ) {}

  static async open(running: Running, name: string, workers: number): Promise<FitSteps> {
    const experiment = running.plan.campaign.experiments.find((each) => each.name === name);
    if (experiment?.kind !== 'fit') throw new Error(`The campaign has no fit experiment named ${name}.`);
    const practice = await running.half(name, 'practice');
    const heldOut = await running.half(name, 'heldOut');
    const [first] = practice;
    if (!first || heldOut.length === 0)
      throw new InputError(
        'Too few tasks passed their check for `fit` to have both practice and held-out ones. `skillfit check` says why.',
      );
    return new FitSteps(running, experiment, { practice, heldOut, first }, workers);
  }

  /** The chain's skill after a round runs once on each practice task. */
  async practice(round: number): Promise<Stage> {
    return this.stage(`round-${round}`, (await this.choice()) ? [] : this.trials('chain', round, [1]));
  }

  /** The next rewrite, from several of that round's failures. Null when nothing is left to mend. */
  async failures(round: number): Promise<RewriteRequest | null> {
    if (await this.choice()) return null;
    const rollouts = await this.rollouts(this.trials('chain', round, [1]));
    const failed = rollouts.filter(({ score }) => score !== null && score < 1);
    if (failed.length === 0) {
      requireScores(rollouts);
      return null;
    }
    // Drawn by lot, so that tasks which no skill can save do not fill every round's evidence.
    const drawn = failed.map(({ id }) => id).sort((a, b) => (sha256(a) < sha256(b) ? -1 : 1));
    const skill = failed[0]?.skill ?? skillOf(this.tasks.first);
    return { place: this.place(round + 1), skill, evidence: drawn.slice(0, EVIDENCE) };
  }

  /** A heat's rollouts. After the last heat it stores the choice, and gives null. */
  async race(heat: number): Promise<Stage | null> {
    if (await this.choice()) return null;
    const versions = await this.versions();
    const scores = new Map([...versions.keys()].map((round) => [round, new Map() as Scores]));
    let field = [...versions.keys()].filter((round) => round > 0);
    for (const [index, { repeats }] of heats(field.length, this.tasks.practice.length).entries()) {
      const trials = field.flatMap((round) => this.trials('race', round, repeats));
      if (index + 1 === heat) return this.stage(`race-${heat}`, trials);
      const rollouts = await this.rollouts(trials);
      for (const round of field) requireScores(rollouts.filter(({ cell }) => cell.round === round));
      for (const { cell, score } of rollouts) {
        const byTask = scores.get(cell.round);
        if (score !== null) byTask?.set(taskId(cell), [...(byTask.get(taskId(cell)) ?? []), score]);
      }
      field = betterHalf(new Map([...scores].filter(([round]) => field.includes(round))));
    }
    await this.running.records.choices.create(this.experiment.name, {
      format: FORMAT,
      experiment: this.experiment.name,
      versions: [...versions].map(([round, skill]) => {
        const all = [...(scores.get(round)?.values() ?? [])].flat();
        return { round, skill, rollouts: all.length, mean: all.length > 0 ? mean(all) : null };
      }),
      winner: field[0] ?? null,
    });
    return null;
  }

  /** The winner alone meets the original, and no skill. */
  async heldOut(): Promise<Stage> {
    const { winner } = await this.running.records.choices.require(this.experiment.name);
    if (winner === null) return this.stage('held-out', []);
    const repeats = Array.from({ length: this.experiment.trials }, (_, index) => index + 1);
    const originals = this.trials('held-out', 0, repeats);
    const bare = originals.map(({ cell }) => ({ cell: { ...cell, arm: 'no-skill' }, rewrite: null }));
    return this.stage('held-out', [...this.trials('held-out', winner, repeats), ...originals, ...bare]);
  }

  private choice(): Promise<Choice | undefined> {
    return this.running.records.choices.get(this.experiment.name);
  }

  /** The chain's distinct bundles, each under the round that first gave it. */
  private async versions(): Promise<Map<number, Hash>> {
    const versions = new Map([[0, skillOf(this.tasks.first)]]);
    for (let round = 1; round <= this.experiment.rounds; round++) {
      const rewrite = await this.running.records.rewrites.get(rewriteId(this.place(round)));
      if (rewrite && ![...versions.values()].includes(rewrite.skill)) versions.set(round, rewrite.skill);
    }
    return versions;
  }

  private place(round: number): RewritePlace {
    const { name, executor, arm } = this.experiment;
    const [rewriter = executor] = rewritersOf(this.experiment, executor);
    const tools = toolsOf(this.running.plan.campaign, executor, this.tasks.first.benchmark);
    return { experiment: name, benchmark: null, task: null, executor, tools, rewriter, arm, round, repeat: 1 };
  }

  private trials(phase: Phase, round: number, repeats: number[]): Trial[] {
    const { name: experiment, executor } = this.experiment;
    const place = this.place(round);
    const version = round === 0 ? { rewriter: null, arm: 'baseline' } : { rewriter: place.rewriter, arm: place.arm };
    return repeats.flatMap((repeat) =>
      (phase === 'held-out' ? this.tasks.heldOut : this.tasks.practice).map(({ benchmark, task }) => ({
        cell: { experiment, benchmark, task, executor, ...version, round, repeat, phase },
        rewrite: round === 0 ? null : rewriteId(place),
      })),
    );
  }

  private async rollouts(trials: Trial[]): Promise<Rollout[]> {
    const found = await Promise.all(trials.map(({ cell }) => this.running.records.rollout(cellId(cell))));
    return found.filter((rollout) => rollout !== undefined);
  }

  /** Versions take turns on each task, so that an endpoint's drift falls on all alike. */
  private stage(name: string, trials: Trial[]): Promise<Stage> {
    const inTurn = trials.toSorted(
      (a, b) => a.cell.repeat - b.cell.repeat || a.cell.task.localeCompare(b.cell.task, 'en'),
    );
    const window = demandOf(this.running.plan.campaign, this.experiment.executor, this.workers);
    return storeStage(
      this.running.records.blobs,
      name,
      inTurn.map((trial) => ({ kind: 'execute', trial })),
      window,
    );
  }
}
