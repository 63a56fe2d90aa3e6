import { isDeepStrictEqual } from 'node:util';
import type { WorkflowHandle } from '@temporalio/client';
import { readStatus } from '../activities/oversight/status';
import { adjust, commit, reconcile } from '../activities/planning/commit';
import { outsideAgents, preflight, preflightLocally } from '../activities/planning/preflight';
import type { CampaignRecords } from '../activities/store/campaign';
import type { Plan } from '../config/records/campaign';
import type { Attachment } from './attachment';

/** Whether running this plan would find nothing to do. That takes neither Temporal, Docker nor an endpoint. */
export async function isComplete(records: CampaignRecords, plan: Plan): Promise<boolean> {
  const stored = await records.plan.get();
  if (!stored || !isDeepStrictEqual({ ...stored, createdAt: '', version: '' }, { ...plan, createdAt: '', version: '' }))
    return false;
  if ((await records.state.get())?.state !== 'done') return false;
  const { total, scored, failedChecks } = await readStatus(records);
  return scored === total && failedChecks.length === 0;
}

/** Starts the campaign's workflow or, if it is running, passes on what may change. Bad input is refused first. */
export async function launch(
  attachment: Attachment,
  next: Plan,
  notice: (text: string) => void,
): Promise<WorkflowHandle> {
  const { records, host } = attachment;
  const running = await attachment.running();
  const { plan, unseen } = await reconcile(records, next, running !== undefined);
  if (running) {
    // An endpoint that is down now is an outage like any other, and must not keep the other models from going on.
    if (host) await preflightLocally(plan, host.dependencies);
    await adjust(records, plan, (await records.control.get())?.paused ?? false);
    notice(`Going on with ${records.id}.`);
    if (unseen.length > 0)
      notice(`It keeps its snapshot, and does not see what has changed on disk: ${unseen.slice(0, 5).join(', ')}.`);
    return running;
  }
  for (const name of outsideAgents(plan))
    notice(`Making ${name} ready. The first time on a Docker engine, that takes a download.`);
  if (host) await preflight(plan, host.dependencies, new AbortController().signal);
  await commit(records, plan);
  return attachment.start('campaign', records.id, { ...plan.campaign, snapshot: await records.blobs.addRecord(plan) });
}
