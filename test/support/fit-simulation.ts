import { readCampaign } from '../../activities/analysis/data';
import { fitResult } from '../../activities/analysis/fit';
import { seededRandom } from '../../activities/analysis/numbers';
import { FitSteps } from '../../activities/fit/steps';
import { totalSpend } from '../../activities/models/spend';
import { readPage } from '../../activities/planning/lists';
import { sha256 } from '../../activities/store/blobs';
import { rewriteId } from '../../activities/store/ids';
import type { ExperimentOf } from '../../config/experiment';
import type { Stage, Trial } from '../../config/work';
import { ORIGINAL, planOf, rolloutOf, runningOf } from './plans';

/** What each of the four revisions adds to the chance of a pass, on practice and on held-out tasks. */
export type Effects = (random: () => number) => { practice: number; heldOut: number }[];

const alike = (gains: number[]) => gains.map((gain) => ({ practice: gain, heldOut: gain }));

export const scenarios = {
  'no revision changes anything': () => alike([0, 0, 0, 0]),
  'revisions gain 30 points on practice tasks only': () => [1, 2, 3, 4].map(() => ({ practice: 0.3, heldOut: 0 })),
  'every revision gains 30 points': () => alike([0.3, 0.3, 0.3, 0.3]),
  'one revision in four gains 30 points': (random) => {
    const good = Math.floor(random() * 4);
    return alike([0, 1, 2, 3].map((index) => (index === good ? 0.3 : 0)));
  },
  'revisions gain between -10 and 30 points': (random) => alike([0, 1, 2, 3].map(() => 0.4 * random() - 0.1)),
} satisfies Record<string, Effects>;

export interface Simulated {
  claimed: boolean;
  /** The true held-out gain of the race's winner, and of the version that the same rollouts, shared equally, choose. */
  raceGain: number;
  equalGain: number;
}

/** One `fit` over 20 tasks, with its real steps and verdict. The executor is a coin, biased by task and by version. */
export async function simulateFit(effectsOf: Effects, seed: number): Promise<Simulated> {
  const random = seededRandom(seed);
  const plan = planOf({ skill: 'skill', experiments: [{ kind: 'fit', executor: 'small', seed }] }, 20);
  const experiment = plan.campaign.experiments[0] as ExperimentOf<'fit'>;
  const running = await runningOf(plan);
  const { records } = running;
  const steps = await FitSteps.open(running, 'fit', 1);
  const effects = effectsOf(random);
  const ease = new Map(plan.pairs.map(({ task }) => [task, 0.1 + 0.6 * random()]));
  const skillAt = (round: number) => (round === 0 ? ORIGINAL : sha256(`round ${round}`));
  const toss = (task: string, round: number, half: 'practice' | 'heldOut') =>
    Number(random() < ease.get(task)! + (effects[round - 1]?.[half] ?? 0));
  const run = async ({ list }: Stage) => {
    for (const { trial } of (await readPage(records.blobs, list, 0, list.length)) as { trial: Trial }[]) {
      const { task, round, phase } = trial.cell;
      const rollout = rolloutOf(
        trial.cell,
        toss(task, round, phase === 'held-out' ? 'heldOut' : 'practice'),
        skillAt(round),
      );
      await records.scored.create(rollout.id, rollout);
    }
    return list.length;
  };

  let versions = 0;
  while (versions < experiment.rounds) {
    await run(await steps.practice(versions));
    const request = await steps.failures(versions);
    if (!request) break;
    const id = rewriteId(request.place);
    const proposal = {
      format: 1 as const,
      id,
      request,
      exchange: sha256(id),
      spend: totalSpend([]),
      servedModel: null,
      endedAt: plan.createdAt,
    };
    await records.rewrites.create(id, {
      ...proposal,
      outcome: 'accepted',
      reason: null,
      skill: skillAt(++versions),
      seenTokens: [],
    });
  }
  let raced = 0;
  for (let heat = 1, stage; (stage = await steps.race(heat)); heat++) raced += await run(stage);
  await run(await steps.heldOut());
  const { better, winner } = fitResult(await readCampaign(records), experiment);

  const { practice } = plan.splits.fit!;
  const shared = Array.from({ length: versions }, (_, index) => {
    const tosses = Array.from({ length: raced / versions }, (_, at) =>
      toss(practice[at % practice.length]!.task, index + 1, 'practice'),
    );
    return tosses.reduce((a, b) => a + b, 0);
  });
  const gainOf = (round: number) => effects[round - 1]?.heldOut ?? 0;
  return {
    claimed: better,
    raceGain: gainOf(winner?.round ?? 0),
    equalGain: gainOf(shared.lastIndexOf(Math.max(...shared)) + 1),
  };
}

export async function simulateFits(effects: Effects, runs: number) {
  const all: Simulated[] = [];
  for (let seed = 1; seed <= runs; seed++) all.push(await simulateFit(effects, seed));
  const mean = (key: keyof Simulated) => all.reduce((sum, one) => sum + Number(one[key]), 0) / runs;
  return { claimed: mean('claimed'), raceGain: mean('raceGain'), equalGain: mean('equalGain') };
}
