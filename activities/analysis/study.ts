import { failureModes, type FailureMode, type Rollout } from '../../config/records/rollout';
import { compare, pairUp, type Comparison, type Paired } from './comparison';
import { runnable, type CampaignData } from './data';
import { BASELINE, designOf, onSide, type Question, type Side, type Study } from './design';
import { findings, type Finding } from './findings';
import { distinct, groupBy } from './groups';
import type { Failures } from './labels';
import { noiseFloor, type Noise } from './noise';
import { checkCount, gateCounts, predecessors, type CheckCount, type GateCount } from './revisions';
import { effortOf, type Effort } from './spending';
import { tierViews, type TierViews } from './tiers';

/** One question in one round. A null executor or benchmark stands for all of them. */
export interface Contrast extends Question, Comparison {
  round: number;
  executor: string | null;
  benchmark: string | null;
}

/** The result of an `evaluate`, `adapt` or `evolve` experiment. */
export interface StudyResult {
  kind: Study['kind'];
  name: string;
  executors: string[];
  benchmarks: string[];
  rounds: number[];
  verdict: Finding;
  further: Finding[];
  /** Each side against the reference of the same round, and the first arm against the others. */
  gains: Contrast[];
  gaps: Contrast[];
  /** Round 0 of `evolve`, which has nothing to be compared with: each baseline is paired with itself. */
  start: (Comparison & { executor: string | null })[];
  /** `evaluate` only. */
  tiers: TierViews;
  /** The last round, over the pairs that carry each label: the gaps between arms, or with one arm its gain. */
  byLabel: (Question & Comparison & { label: FailureMode })[];
  noise: Noise[];
  gate: GateCount[];
  /** Accepted revisions. The baseline's row shows what a mere rerun fixes and breaks. */
  checks: (Side & CheckCount)[];
  effort: (Side & Effort)[];
}

export function studyResult(data: CampaignData, study: Study, failures: Failures | null): StudyResult {
  const { kind, name, executors } = study;
  const { pairs, campaign } = data.plan;
  const design = designOf(study);
  const rollouts = data.rollouts.filter(({ cell }) => cell.experiment === name);
  const byRound = groupBy(rollouts, ({ cell }) => cell.round);
  const benchmarks = distinct(pairs.map(({ benchmark }) => benchmark));
  const cellsOf = ({ side, against }: Question, round: number): Paired[] =>
    pairUp(onSide(byRound.get(round) ?? [], side), onSide(byRound.get(round) ?? [], against));
  const contrasts = (question: Question): Contrast[] =>
    design.rounds.flatMap((round) =>
      split(cellsOf(question, round), 'executor', executors).flatMap(([executor, own]) =>
        split(own, 'benchmark', benchmarks).map(([benchmark, cells]) => ({
          ...question,
          round,
          executor,
          benchmark,
          ...compare(cells),
        })),
      ),
    );
  const labelled = (question: Question): StudyResult['byLabel'] => {
    const cells = cellsOf(question, design.rounds.at(-1)!);
    return failureModes.map((label) => ({
      ...question,
      label,
      ...compare(cells.filter(({ task }) => failures?.pairs[task]?.includes(label))),
    }));
  };
  const [verdict, ...further] = findings(design, rollouts, {
    executors,
    tasks: runnable(data, pairs).size,
    repeats: campaign.repeats,
    running: (data.state?.state ?? 'running') === 'running',
  });
  const sides = [design.gains[0].against, ...design.gains.map(({ side }) => side)];
  const start =
    kind === 'evolve' ? split(cellsOf({ side: BASELINE, against: BASELINE }, 0), 'executor', executors) : [];
  // In `evaluate` the labels come from the very rollouts that are compared, all of which failed.
  const labelsApply = kind !== 'evaluate' && failures !== null && failures.original.labelled > 0;
  return {
    kind,
    name,
    executors,
    benchmarks,
    rounds: design.rounds,
    verdict,
    further,
    gains: design.gains.flatMap(contrasts),
    gaps: design.gaps.flatMap(contrasts),
    start: start.map(([executor, cells]) => ({ executor, ...compare(cells) })),
    tiers: kind === 'evaluate' ? tierViews(data.plan.campaign, executors, cellsOf(design.gains[0], 0)) : {},
    byLabel: labelsApply ? (design.gaps.length > 0 ? design.gaps : design.gains).flatMap(labelled) : [],
    noise: noiseFloor(onSide(rollouts, BASELINE), kind === 'evolve' ? 'round' : 'repeat'),
    gate: gateOf(data, study, sides),
    checks: kind === 'evaluate' ? [] : checksOf(rollouts, sides),
    effort: sides.flatMap((side) => {
      const effort = effortOf(onSide(byRound.get(verdict.round) ?? [], side));
      return effort ? [{ ...side, ...effort }] : [];
    }),
  };
}

/** All the cells under null, and then each name's where there are several. */
function split(cells: Paired[], by: 'executor' | 'benchmark', names: string[]): [string | null, Paired[]][] {
  const groups = groupBy(cells, (cell) => cell[by]);
  return [
    [null, cells],
    ...(names.length > 1 ? names : []).map((name): [string, Paired[]] => [name, groups.get(name) ?? []]),
  ];
}

function gateOf({ rewrites }: CampaignData, { name }: Study, sides: Side[]): GateCount[] {
  const own = [...rewrites.values()].filter(({ request }) => request.place.experiment === name);
  const named = new Set(sides.map(({ rewriter }) => rewriter));
  const rank = ({ arm, rewriter }: Side): number =>
    sides.findIndex((side) => side.arm === arm && side.rewriter === rewriter);
  return gateCounts(own, ({ arm, rewriter }) => ({ arm, rewriter: named.has(rewriter) ? rewriter : 'self' })).sort(
    (a, b) => rank(a) - rank(b),
  );
}

function checksOf(rollouts: Rollout[], sides: Side[]): StudyResult['checks'] {
  const before = predecessors(rollouts);
  const counted = rollouts.filter(({ cell, revision }) => cell.arm === 'baseline' || revision?.outcome === 'accepted');
  return sides
    .map((side) => ({ ...side, ...checkCount(onSide(counted, side), before) }))
    .filter(({ compared }) => compared > 0);
}
