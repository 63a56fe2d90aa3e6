import { condition, executeChild, getExternalWorkflowHandle, setHandler, workflowInfo } from '@temporalio/workflow';
import type { Evolution, PairWork, Run, Trial } from '../config/work';
import { label, step } from './activities';
import { baseline, chain, type Round } from './chain';
import { goSignal, readySignal } from './messages';
import { together } from './window';

/** Each arm's rounds. */
export type PairResult = Record<string, Round[]>;

/** All that one executor does on one pair. */
export function pair(run: Run, work: PairWork): Promise<PairResult> {
  return work.kind === 'evolve' ? evolve(run, work) : runOnce(run, work.trials);
}

async function runOnce(run: Run, trials: Trial[]): Promise<PairResult> {
  const result: PairResult = {};
  await together(trials, async (trial) => {
    const { arm, rewriter, round } = trial.cell;
    const name = rewriter === null ? arm : `${arm} by ${rewriter}`;
    result[name] = [{ round, score: (await step(name).execute(run, trial)).score }];
  });
  return result;
}

async function evolve(run: Run, work: Evolution): Promise<PairResult> {
  const first = await step('round 0, the original skill').execute(run, { cell: work.origin, rewrite: null });
  const arms = ['baseline', ...work.arms];
  const readyFor = new Map(arms.map((arm) => [arm, 0]));
  setHandler(readySignal, (arm, round) => void readyFor.set(arm, round));

  const result: PairResult = {};
  const children = together(arms, async (arm) => {
    const options = { workflowId: childId(arm), staticSummary: label(`${arm} on ${work.origin.task}`) };
    try {
      result[arm] = await (arm === 'baseline'
        ? executeChild(baseline, { ...options, args: [run, work] })
        : executeChild(chain, { ...options, args: [run, work, arm, first] }));
    } finally {
      readyFor.delete(arm);
    }
  });
  await together([children, startRoundsTogether(readyFor, work.rounds)], (part) => part);
  result.baseline?.unshift({ round: 0, score: first.score });
  return result;
}

/** A child that has ended is no longer in `readyFor`, so it holds nobody up. */
async function startRoundsTogether(readyFor: Map<string, number>, rounds: number): Promise<void> {
  for (let round = 1; round <= rounds; round++) {
    await condition(() => [...readyFor.values()].every((ready) => ready >= round));
    await Promise.allSettled(
      [...readyFor.keys()].map((arm) => getExternalWorkflowHandle(childId(arm)).signal(goSignal, round)),
    );
  }
}

function childId(arm: string): string {
  return `${workflowInfo().workflowId}/${arm}`;
}
