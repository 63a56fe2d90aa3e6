import {
  condition,
  getExternalWorkflowHandle,
  setCurrentDetails,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { Outcome } from '../config/records/rewrite';
import type { Evolution, Executed, Run } from '../config/work';
import { showScore, step } from './activities';
import { goSignal, readySignal } from './messages';
import { rewrite } from './rewrite';

export interface Round {
  round: number;
  gate?: Outcome | null;
  score: number | null;
}

/** One arm's self-evolution on one pair. It is linear: no best round is picked and nothing is rolled back. */
export async function chain(run: Run, work: Evolution, arm: string, first: Executed): Promise<Round[]> {
  const { origin, rewriter, tools } = work;
  const allReady = keepInStep(arm);
  const rounds: Round[] = [];
  let { skill } = work;
  let last = first;
  for (let round = 1; round <= work.rounds; round++) {
    const cell = { ...origin, rewriter, arm, round };
    const evidence = work.evidence && last.ran ? [last.id] : [];
    const revision = await rewrite(
      run,
      { place: { ...cell, tools }, skill, evidence },
      `round ${round}, after ${showScore(last.score)}`,
    );
    await allReady(round);
    const rollout = await step(`round ${round}, gate: ${revision.outcome}`).execute(run, {
      cell,
      rewrite: revision.id,
    });
    skill = revision.skill;
    if (rollout.ran) last = rollout;
    show(rounds, { round, gate: revision.outcome, score: rollout.score });
  }
  return rounds;
}

/** The chains' sibling. It reruns the original skill when they run, so that an endpoint's drift stays out of the gain. */
export async function baseline(run: Run, work: Evolution): Promise<Round[]> {
  const allReady = keepInStep('baseline');
  const rounds: Round[] = [];
  for (let round = 1; round <= work.rounds; round++) {
    await allReady(round);
    const { score } = await step(`round ${round}`).execute(run, { cell: { ...work.origin, round }, rewrite: null });
    show(rounds, { round, score });
  }
  return rounds;
}

/** Gives a wait that ends when all of the pair's children are ready for a round. */
function keepInStep(arm: string): (round: number) => Promise<void> {
  const pair = getExternalWorkflowHandle(workflowInfo().parent?.workflowId ?? '');
  let released = 0;
  setHandler(goSignal, (round) => void (released = round));
  return async (round) => {
    await pair.signal(readySignal, arm, round);
    await condition(() => released >= round);
  };
}

function show(rounds: Round[], latest: Round): void {
  rounds.push(latest);
  setCurrentDetails(
    rounds
      .map(({ round, gate, score }) => `- round ${round}: ${gate ? `${gate}, ` : ''}${showScore(score)}`)
      .join('\n'),
  );
}
