import { modelOf } from '../../config/campaign';
import { rewritersOf } from '../../config/parse';
import type { Plan } from '../../config/records/campaign';
import type { Pair } from '../../config/records/task';
import { mostRollouts } from '../fit/budget';
import { skillDocuments } from '../skills/bundle';
import type { Blobs } from '../store/blobs';
import { cellId } from '../store/ids';
import { cellsOf, skillOf, workOf } from './cells';

/** What a rollout and a rewrite are taken to need. Real ones vary several-fold, so the estimate is an order of size. */
export const ASSUMED = {
  steps: 15,
  systemTokens: 700,
  replyTokens: 250,
  resultTokens: 400,
  evidenceTokens: 4000,
  verdictTokens: 600,
};

export interface ModelEstimate {
  model: string;
  rollouts: number;
  rewrites: number;
  calls: number;
  inputTokens: number;
  outputTokens: number;
  /** Null without a price. Prompt caching would lower it. */
  costUsd: number | null;
}

interface Size {
  task: number;
  skill: number;
  judged: boolean;
}

async function sizeOf(pair: Pair, blobs: Blobs): Promise<Size> {
  const { instruction } = await blobs.readTask(pair.snapshot);
  const skills = await skillDocuments(blobs, skillOf(pair));
  return {
    task: instruction.length / 4,
    skill: skills.reduce((sum, { text }) => sum + text.length / 4, 0),
    judged: pair.scoring === 'rubric',
  };
}

/** The calls, tokens and cost of the cells that are not `scored` yet, by model. */
export async function estimate(
  { campaign, pairs, splits }: Plan,
  blobs: Blobs,
  scored: Set<string>,
): Promise<ModelEstimate[]> {
  const models = new Map<string, Omit<ModelEstimate, 'costUsd'>>();
  const add = (model: string, times: number, part: Partial<ModelEstimate>): void => {
    const sum = models.get(model) ?? { model, rollouts: 0, rewrites: 0, calls: 0, inputTokens: 0, outputTokens: 0 };
    for (const key of ['rollouts', 'rewrites', 'calls', 'inputTokens', 'outputTokens'] as const)
      sum[key] += times * (part[key] ?? 0);
    models.set(model, sum);
  };
  const steps = Math.min(ASSUMED.steps, campaign.limits.steps);
  const rollout = (executor: string, { task, skill, judged }: Size, times = 1): void => {
    const history = ((ASSUMED.replyTokens + ASSUMED.resultTokens) * steps * (steps - 1)) / 2;
    add(executor, times, {
      rollouts: 1,
      calls: steps,
      inputTokens: steps * (ASSUMED.systemTokens + task + skill) + history,
      outputTokens: steps * ASSUMED.replyTokens,
    });
    for (const reader of [judged ? campaign.judge : undefined, campaign.diagnoser]) {
      if (reader !== undefined)
        add(reader, times, {
          calls: 1,
          inputTokens: task + ASSUMED.evidenceTokens,
          outputTokens: ASSUMED.verdictTokens,
        });
    }
  };
  const rewrite = (rewriter: string, { task, skill }: Size, times = 1): void =>
    add(rewriter, times, {
      rewrites: 1,
      calls: 1,
      inputTokens: 2 * ASSUMED.systemTokens + task + skill + ASSUMED.evidenceTokens,
      outputTokens: skill,
    });

  const oneShots = new Set<string>();
  for (const pair of pairs) {
    const size = await sizeOf(pair, blobs);
    for (const experiment of campaign.experiments) {
      if (experiment.kind === 'fit') {
        const { practice = [], heldOut = [] } = splits[experiment.name] ?? {};
        const most = Object.values(mostRollouts(experiment, practice.length, heldOut.length)).reduce((a, b) => a + b);
        rollout(experiment.executor, size, most / pairs.length);
        for (const rewriter of rewritersOf(experiment, experiment.executor))
          rewrite(rewriter, size, experiment.rounds / pairs.length);
        continue;
      }
      for (const executor of experiment.executors) {
        for (let repeat = 1; repeat <= campaign.repeats; repeat++) {
          const work = workOf(campaign, experiment, executor, pair, repeat);
          for (const [index, cell] of cellsOf(work).entries()) {
            if (scored.has(cellId(cell))) continue;
            rollout(executor, cell.arm === 'no-skill' ? { ...size, skill: 0 } : size);
            const shared = work.kind === 'once' ? work.trials[index]?.rewrite : undefined;
            if (cell.rewriter !== null && !(shared && oneShots.has(shared))) rewrite(cell.rewriter, size);
            if (shared) oneShots.add(shared);
          }
        }
      }
    }
  }
  return [...models.values()].map(({ model, ...sum }) => {
    const { price } = modelOf(campaign, model);
    const whole = Object.fromEntries(Object.entries(sum).map(([key, value]) => [key, Math.round(value)])) as typeof sum;
    return {
      model,
      ...whole,
      costUsd: price ? (sum.inputTokens * price.input + sum.outputTokens * price.output) / 1e6 : null,
    };
  });
}
