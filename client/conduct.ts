import { Blobs } from '../activities/store/blobs';
import { CampaignRecords } from '../activities/store/campaign';
import { MemoryStore } from '../activities/store/memory';
import { openStore } from '../activities/store/open';
import type { Campaign } from '../config/campaign';
import { readEnvironment } from '../config/environment';
import type { Plan } from '../config/records/campaign';
import { Attachment } from './attachment';
import type { LaunchFlags } from './flags';
import { conclude, detach, follow } from './follow';
import { isComplete, launch } from './launch';
import { say } from './output';
import { planCampaign } from './plan';

/** With fewer tasks than this, `fit` has at most five to hold out. */
const FEW_TASKS = 10;

/** Takes a campaign from its definition to its printed results. Gives its records, unless it was not seen to its end. */
export async function conduct(campaign: Campaign, flags: LaunchFlags): Promise<CampaignRecords | undefined> {
  const environment = readEnvironment();
  const store = await openStore(environment);
  const blobs = new Blobs(flags.dryRun ? new MemoryStore() : store);
  const plan = await planCampaign(campaign, flags.id, blobs, environment);
  const records = new CampaignRecords(store, plan.id, blobs);
  sayBeforehand(plan);
  if (flags.dryRun) {
    await (await import('./dry-run')).printDryRun(records, plan, flags.json);
    return undefined;
  }
  if (await isComplete(records, plan)) {
    say(`${plan.id} has already run, and these are its results. To run it afresh, give another --id.`);
  } else {
    await using attachment = await Attachment.open(records, environment, say);
    const workflow = await launch(attachment, plan, say);
    if (!flags.detach) await follow(attachment, workflow);
    else return void (await detach(attachment, flags.json));
  }
  await conclude(records, environment, flags.json);
  return records;
}

function sayBeforehand({ leftOut, splits }: Plan): void {
  for (const { benchmark, task, reason } of leftOut) say(`Left out ${benchmark}/${task}: ${reason}`);
  for (const [name, { practice, heldOut }] of Object.entries(splits)) {
    say(`${name}: ${practice.length} tasks to practise on, and ${heldOut.length} held out.`);
    if (practice.length + heldOut.length >= FEW_TASKS) continue;
    say(
      `So few can show only a large gain, and only on those ${heldOut.length}: they cannot show that a skill is better on other tasks of the kind. About twenty can; \`skillfit draft\` writes some.`,
    );
  }
}
