import { isFault, messageOf } from '../../config/faults';
import { FORMAT } from '../../config/records/format';
import type { Rollout } from '../../config/records/rollout';
import type { Executed, Trial } from '../../config/work';
import { waitOf } from '../attempts';
import type { Work } from '../campaigns';
import { totalSpend } from '../models/spend';
import { revisionOf } from '../rewrites';
import { cellId } from '../store/ids';
import { Journal } from '../store/journal';
import { cutShort } from './perform';
import { scoreByJudge, scoreByVerifier } from './score';
import type { Turns } from './turns';

/** Runs a cell unless it has a score. An unscored cell is tried again, from its journal. */
export async function execute(work: Work, turns: Turns, trial: Trial): Promise<Executed> {
  const { records } = work.running;
  const id = cellId(trial.cell);
  let rollout = await records.scored.get(id);
  if (!rollout) {
    const earlier = await records.unscored.get(id);
    rollout = await roll(work, turns, trial, earlier);
    if (rollout.score === null) {
      await records.unscored.put(id, rollout);
    } else {
      rollout = await records.scored.create(id, rollout);
      if (earlier) await records.unscored.remove(id);
    }
  }
  return { id, score: rollout.score, ran: rollout.body !== null };
}

async function roll(
  work: Work,
  turns: Turns,
  { cell, rewrite }: Trial,
  earlier: Rollout | undefined,
): Promise<Rollout> {
  const { running, dependencies } = work;
  const id = cellId(cell);
  const pair = running.pair(cell);
  const { revision = null, failure } = rewrite === null ? {} : await revisionOf(running.records, rewrite);
  const skill = cell.arm === 'no-skill' ? null : (revision?.skill ?? pair.skill);
  const begun = new Date().toISOString();
  const neverRan = (reason: string): Rollout => ({
    format: FORMAT,
    id,
    cell,
    skill,
    revision,
    score: null,
    reason,
    ending: null,
    body: null,
    steps: 0,
    checks: [],
    spend: totalSpend([]),
    judge: null,
    servedModels: [],
    restarts: [],
    startedAt: begun,
    endedAt: new Date().toISOString(),
  });
  // To run the old skill under this arm's name would score the endpoint's refusal, not the rewriter's work.
  if (failure !== undefined) return neverRan(`The rewriter's endpoint would not take the request: ${failure}`);

  try {
    const task = await running.task(pair);
    // Time in a queue is no part of a rollout, but steps that an earlier attempt took are.
    let startedAt: string | undefined;
    const started = (): void => void (startedAt ??= new Date().toISOString());
    const journal = await Journal.open(dependencies.store, running.records.journal(id));
    const rolling = {
      work,
      turns,
      cell,
      task,
      skill,
      journal,
      started,
      finished: earlier !== undefined && !cutShort(earlier),
    };
    const { body, judge } = await (task.scoring.kind === 'rubric' ? scoreByJudge(rolling) : scoreByVerifier(rolling));
    const { trajectory, verdict } = body;
    return {
      ...neverRan(''),
      score: verdict.score,
      reason: verdict.problem ?? trajectory.reason,
      ending: trajectory.ending,
      body: await dependencies.blobs.addRecord(body),
      steps: trajectory.steps.length,
      checks: verdict.checks.map(({ name, status }) => ({ name, status })),
      spend: totalSpend(trajectory.steps.map(({ spend }) => spend)),
      judge,
      servedModels: [...new Set(trajectory.steps.flatMap(({ servedModel }) => servedModel ?? []))],
      restarts: journal.restarts,
      startedAt: [startedAt ?? begun, ...trajectory.steps.map(({ at }) => at)].sort()[0] ?? begun,
    };
  } catch (error) {
    if (isFault(error, 'task')) return neverRan(error.message);
    if (!work.last || work.signal.aborted || waitOf(error)) throw error;
    return neverRan(`skillfit itself failed on this rollout: ${messageOf(error)}`);
  }
}
