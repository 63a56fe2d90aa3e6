import type { WorkflowHandle } from '@temporalio/client';
import { reportPath } from '../activities/ending';
import { readStatus } from '../activities/oversight/status';
import { outsideAgents } from '../activities/planning/preflight';
import type { CampaignRecords } from '../activities/store/campaign';
import type { Environment } from '../config/environment';
import { existsSync } from 'node:fs';
import type { Attachment } from './attachment';
import { Interrupted, interruption } from './interrupt';
import { print, printJson, say } from './output';
import { showProgress } from './progress';
import { headline } from './status-lines';

/** Shows progress until the workflow has ended. Throws `Interrupted` on Ctrl-C. */
export async function follow(attachment: Attachment, workflow: WorkflowHandle): Promise<void> {
  const { records, webUi } = attachment;
  if (webUi) say(`Web UI: ${webUi}`);
  const progress = showProgress(records);
  const ended = await Promise.race([attachment.finish(workflow).then(() => true), interruption()]).finally(() =>
    progress[Symbol.dispose](),
  );
  if (ended) return;
  if (!attachment.host)
    throw new Interrupted(`${records.id} goes on without this command. \`skillfit cancel ${records.id}\` ends it.`);
  say('Stopping: replies on their way are stored first. Ctrl-C again stops at once.');
  const [outside] = outsideAgents(await records.plan.require());
  const loss = outside ? `; rollouts of ${outside} that were under way start over` : ', with nothing lost';
  throw new Interrupted(`Stopped${loss}. The same command, or \`skillfit resume ${records.id}\`, goes on.`);
}

export async function detach(attachment: Attachment, json = false): Promise<void> {
  const { id } = attachment.records;
  await attachment.detach();
  say(`Running in the background. \`skillfit status ${id}\` says how far it is.`);
  if (json) printJson({ id, webUi: attachment.webUi ?? null });
  else print(id);
}

/** Prints an ended campaign's results, and sets the exit code: 0 only if it is done, with everything run and scored. */
export async function conclude(records: CampaignRecords, environment: Environment, json = false): Promise<void> {
  const [status, plan, { printResults }] = await Promise.all([
    readStatus(records),
    records.plan.require(),
    import('./results/print'),
  ]);
  say(headline(status));
  const { damaged } = await printResults(records, { json });
  const report = reportPath(environment, records.id);
  say(existsSync(report) ? `Report: ${report}` : `\`skillfit report ${records.id}\` writes the report.`);
  if (status.unscored > 0) say(`\`skillfit retry ${records.id}\` tries the unscored cells again.`);
  const missing = status.unscored + status.failedChecks.length + plan.leftOut.length + damaged.length;
  if (status.state !== 'done' || missing > 0) process.exitCode = 1;
}
