import { readStatus, type Status } from '../activities/oversight/status';
import { campaignIds, CampaignRecords } from '../activities/store/campaign';
import { openStore } from '../activities/store/open';
import { DamagedRecord } from '../activities/store/records';
import { readEnvironment } from '../config/environment';
import { print, printJson, say, table } from './output';
import { armLines, countText, headline, holdLines, spentText } from './status-lines';
import { storedCampaign } from './stored';

export async function printStatus(id: string, json = false): Promise<void> {
  const records = await storedCampaign(id);
  const [{ failedChecks, ...status }, plan] = await Promise.all([readStatus(records), records.plan.require()]);
  const leftOut = [...plan.leftOut, ...failedChecks];
  if (json) return printJson({ ...status, leftOut });
  const whole = { ...status, failedChecks };
  const named = leftOut.map(({ benchmark, task, reason }) => `Left out ${benchmark}/${task}: ${reason}`);
  print([headline(whole), ...armLines(whole), ...holdLines(whole), ...named].join('\n'));
}

export async function printList(json = false): Promise<void> {
  const store = await openStore(readEnvironment());
  const statuses: Status[] = [];
  for (const id of await campaignIds(store)) {
    try {
      statuses.push(await readStatus(new CampaignRecords(store, id)));
    } catch (error) {
      if (!(error instanceof DamagedRecord)) throw error;
      say(error.message);
    }
  }
  statuses.sort((a, b) => b.startedAt.localeCompare(a.startedAt));
  if (json) return printJson(statuses);
  if (statuses.length === 0) return say('There are no campaigns yet. `skillfit init` writes one to start from.');
  const rows = statuses.map((status) => [
    status.id,
    status.state,
    countText(status),
    spentText(status.spent),
    status.startedAt.slice(0, 16).replace('T', ' '),
  ]);
  print(table(['id', 'state', 'cells', 'spent', 'started (UTC)'], rows));
}
