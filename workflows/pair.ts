import {
  condition,
  executeChild,
  getExternalWorkflowHandle,
  setHandler,
  startChild,
  workflowInfo,
} from '@temporalio/workflow';
import type { Evolution, PairWork, Run, Tally, Trial } from '../config/work';
import { label, step } from './activities';
import { baseline, chain, showRound, type Round } from './chain';
import { goSignal, readySignal } from './messages';
import { together } from './window';

/** All that one executor does on one pair. The Web UI shows its result, so that has a line for each arm and round. */
export async function pair(run: Run, work: PairWork): Promise<Tally & { arms: Record<string, string[]> }> {
  const arms = Object.entries(await (work.kind === 'evolve' ? evolve(run, work) : runOnce(run, work.trials)));
  const cells = arms.flatMap(([, rounds]) => rounds);
  const unscored = cells.filter(({ score }) => score === null).length;
  const lines = arms.map(([arm, rounds]): [string, string[]] => [arm, rounds.map(showRound)]);
  return { arms: Object.fromEntries(lines), scored: cells.length - unscored, unscored };
}

async function runOnce(run: Run, trials: Trial[]): Promise<Record<string, Round[]>> {
  const result: Record<string, Round[]> = {};
  await together(trials, async (trial) => {
    const { arm, rewriter, round } = trial.cell;
    const name = rewriter === null ? arm : `${arm} by ${rewriter}`;
    result[name] = [{ round, score: (await step(name).execute(run, trial)).score }];
  });
  return result;
}

async function evolve(run: Run, work: Evolution): Promise<Record<string, Round[]>> {
  const first = await step('round 0, the original skill').execute(run, { cell: work.origin, rewrite: null });
  const readyFor = new Map(work.arms.map((arm) => [arm, 0]));
  setHandler(readySignal, (arm, round) => void readyFor.set(arm, round));

  const result: Record<string, Round[]> = {};
  const child = (arm: string): { workflowId: string; staticSummary: string } => ({
    workflowId: childId(arm),
    staticSummary: label(`${arm} on ${work.origin.task}`),
  });
  const sibling = await startChild(baseline, { ...child('baseline'), args: [run, work] });
  const reruns = sibling.result().then((rounds) => (result.baseline = [{ round: 0, score: first.score }, ...rounds]));
  const chains = work.arms.map(async (arm) => {
    result[arm] = await executeChild(chain, { ...child(arm), args: [run, work, arm, first] }).finally(() =>
      readyFor.delete(arm),
    );
  });
  await together<Promise<unknown>>([reruns, ...chains, startRoundsTogether(readyFor, work.rounds)], (part) => part);
  return result;
}

/** A chain that has ended is no longer in `readyFor`, so it holds nobody up. */
async function startRoundsTogether(readyFor: Map<string, number>, rounds: number): Promise<void> {
  for (let round = 1; round <= rounds; round++) {
    await condition(() => [...readyFor.values()].every((ready) => ready >= round));
    const children = ['baseline', ...readyFor.keys()].map((arm) => getExternalWorkflowHandle(childId(arm)));
    await Promise.allSettled(children.map((child) => child.signal(goSignal, round)));
  }
}

function childId(arm: string): string {
  return `${workflowInfo().workflowId}/${arm}`;
}
