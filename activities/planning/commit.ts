import type { Plan } from '../../config/records/campaign';
import { FORMAT } from '../../config/records/format';
import type { CampaignRecords } from '../store/campaign';
import { countCells } from './cells';
import { grow } from './growth';

/** The plan to go on with, given what is stored under its id. `unseen` names edits that a running campaign ignores. */
export async function reconcile(
  records: CampaignRecords,
  next: Plan,
  running: boolean,
): Promise<{ plan: Plan; unseen: string[] }> {
  const stored = await records.plan.get();
  // Until a model has been paid for anything, there is nothing that a change could be mixed with.
  const begun = stored && (running || (await records.begun()));
  if (!stored || !begun) return { plan: next, unseen: [] };
  return grow(stored, next, { running, failed: new Set(await records.leftOut.ids()) });
}

/** Makes a plan the campaign's, for a new run. Tasks that failed their check get another. */
export async function commit(records: CampaignRecords, plan: Plan): Promise<void> {
  for (const id of await records.leftOut.ids()) await records.leftOut.remove(id);
  // A campaign that has not begun may have changed in any way, and these may be no cells of it.
  if (!(await records.begun())) for (const id of await records.unscored.ids()) await records.unscored.remove(id);
  await adjust(records, plan, false);
  await records.state.put({
    format: FORMAT,
    state: 'running',
    reason: null,
    startedAt: new Date().toISOString(),
    endedBefore: (await records.scored.ids()).length,
    endedAt: null,
    cells: countCells(plan, plan.pairs),
  });
}

/** Passes a plan's addresses, keys' names, concurrency, prices and budget on to the workers. */
export async function adjust(records: CampaignRecords, plan: Plan, paused: boolean): Promise<void> {
  const { models, budget = null } = plan.campaign;
  await records.plan.put(plan);
  await records.control.put({ format: FORMAT, paused, budget, models });
}

export async function setPaused(records: CampaignRecords, paused: boolean): Promise<void> {
  await records.control.put({ ...(await records.control.require()), paused });
}
