import { join } from 'node:path';
import type { Environment } from '../config/environment';
import type { State } from '../config/records/campaign';
import type { Summary } from '../config/work';
import { readStatus } from './oversight/status';
import type { CampaignRecords } from './store/campaign';

export type End = Pick<State, 'state' | 'reason'>;

export function reportPath({ home }: Environment, id: string): string {
  return join(home, 'reports', `${id}.html`);
}

export async function markEnded(records: CampaignRecords, end: End): Promise<void> {
  const state = { ...(await records.state.require()), ...end, endedAt: new Date().toISOString() };
  if (end.state === 'done') {
    // `fit` plans for the most that it could need.
    const { arms } = await readStatus(records);
    for (const [arm, { scored, unscored }] of Object.entries(arms)) state.cells[arm] = scored + unscored;
  }
  await records.state.put(state);
}

/** Marks how the campaign ended, unless `end` is null, and writes its report. */
export async function finish(records: CampaignRecords, environment: Environment, end: End | null): Promise<Summary> {
  if (end) await markEnded(records, end);
  const report = reportPath(environment, records.id);
  const { writeReport } = await import('./report/write');
  await writeReport([records], report);
  const { scored, unscored, failedChecks } = await readStatus(records);
  const leftOut = (await records.plan.require()).leftOut.length + failedChecks.length;
  return { id: records.id, state: (await records.state.require()).state, scored, unscored, leftOut, report };
}
