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
import { together } from './window';

export interface Round {
  round: number;
  gate?: Outcome | null;
  score: number | null;
}

/** One arm's self-evolution on one pair. It is linear: no best round is picked and nothing is rolled back. */
export async function chain(run: Run, work: Evolution, arm: string, first: Executed): Promise<Round[]> {
  const { origin, rewriter, tools } = work;
  const pair = getExternalWorkflowHandle(workflowInfo().parent?.workflowId ?? '');
  const allReady = awaitGo();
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
    await pair.signal(readySignal, arm, round);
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
  const allReady = awaitGo();
  const rounds: Round[] = [];
  // A round does not wait for the one before, so a long rollout cannot make the next one late.
  const numbers = Array.from({ length: work.rounds }, (_, index) => index + 1);
  await together(numbers, async (round) => {
    await allReady(round);
    const { score } = await step(`round ${round}`).execute(run, { cell: { ...work.origin, round }, rewrite: null });
    show(rounds, { round, score });
  });
  return rounds;
}

/** Gives a wait that ends when the pair says that every arm has passed its gate in a round. */
function awaitGo(): (round: number) => Promise<void> {
  let released = 0;
  setHandler(goSignal, (round) => void (released = round));
  return (round) => condition(() => released >= round);
}

function show(rounds: Round[], latest: Round): void {
  rounds.push(latest);
  rounds.sort((a, b) => a.round - b.round);
  setCurrentDetails(rounds.map((round) => `- ${showRound(round)}`).join('\n'));
}

export function showRound({ round, gate, score }: Round): string {
  return `round ${round}: ${gate ? `gate ${gate}, ` : ''}${showScore(score)}`;
}
