import { markEnded } from '../activities/ending';
import { readStatus } from '../activities/oversight/status';
import { adjust, setPaused } from '../activities/planning/commit';
import type { CampaignRecords } from '../activities/store/campaign';
import { readEnvironment, type Environment } from '../config/environment';
import { InputError } from '../config/faults';
import { parseCampaign } from '../config/parse';
import type { Plan } from '../config/records/campaign';
import { findTemporal } from '../workers/temporal';
import { Attachment, runningWorkflow } from './attachment';
import { conclude, detach, follow } from './follow';
import { launch } from './launch';
import { say } from './output';
import { storedCampaign } from './stored';

export interface ResumeFlags {
  budgetUsd?: number;
  budgetTokens?: number;
  detach?: boolean;
  json?: boolean;
}

async function requireUnended(records: CampaignRecords): Promise<void> {
  const { state } = await records.state.require();
  if (state !== 'running')
    throw new InputError(`${records.id} has ended (${state}). \`skillfit status ${records.id}\` shows it.`);
}

/** The control record is what workers obey, with or without Temporal. The signal keeps the `progress` query true. */
async function setPausedEverywhere(records: CampaignRecords, environment: Environment, paused: boolean): Promise<void> {
  await setPaused(records, paused);
  await using server = await findTemporal(environment);
  const workflow = server && (await runningWorkflow(server, records.id));
  await workflow?.signal(paused ? 'pause' : 'resume', 'written');
}

export async function pause(id: string): Promise<void> {
  const environment = readEnvironment();
  const records = await storedCampaign(id, environment);
  await requireUnended(records);
  await setPausedEverywhere(records, environment, true);
  say(`Paused ${id}. Go on with \`skillfit resume ${id}\`.`);
}

function withBudget(plan: Plan, { budgetUsd, budgetTokens }: ResumeFlags): Plan {
  if ((budgetUsd ?? budgetTokens) === undefined) return plan;
  const { usd, tokens } = plan.campaign.budget ?? {};
  const budget = { usd: budgetUsd ?? usd, tokens: budgetTokens ?? tokens };
  return { ...plan, campaign: parseCampaign({ ...plan.campaign, budget }, `${plan.id} with this budget`) };
}

/** Where a worker is on the campaign, this only lets it go on. Otherwise this command does the work, as `run` would. */
export async function resume(id: string, flags: ResumeFlags): Promise<void> {
  const environment = readEnvironment();
  const records = await storedCampaign(id, environment);
  const plan = withBudget(await records.plan.require(), flags);
  await adjust(records, plan, false);
  {
    await using attachment = await Attachment.open(records, environment, say);
    const workflow = await launch(attachment, plan, say);
    await workflow.signal('resume', 'written');
    const { state, reason } = await readStatus(records);
    if (state === 'paused') throw new InputError(reason ?? `${id} was paused again.`);
    if (!attachment.host) return say(`\`skillfit status ${id}\` says how far it is.`);
    if (flags.detach) return await detach(attachment, flags.json);
    await follow(attachment, workflow);
  }
  await conclude(records, environment, flags.json);
}

export async function retry(id: string, json = false): Promise<void> {
  const environment = readEnvironment();
  const records = await storedCampaign(id, environment);
  if ((await readStatus(records)).unscored === 0) return say(`${id} has no unscored cell.`);
  {
    await using attachment = await Attachment.open(records, environment, say);
    const running = await attachment.running();
    if (running) {
      await running.signal('retry');
      return say(`${id} has not ended. It tries its unscored cells again as it goes on.`);
    }
    await attachment.host?.dependencies.sandboxes.probe();
    await follow(attachment, await attachment.start('retry', `${id}/retry`, id));
  }
  await conclude(records, environment, json);
}

export async function cancel(id: string): Promise<void> {
  const environment = readEnvironment();
  const records = await storedCampaign(id, environment);
  await using attachment = await Attachment.open(records, environment, say);
  const workflow = (await attachment.running()) ?? (await runningWorkflow(attachment.server, `${id}/retry`));
  if (!workflow) await requireUnended(records);
  // The cancellation takes a few seconds to reach every rollout. Until then they are to spend nothing.
  await setPaused(records, true);
  if (workflow) {
    await workflow.cancel();
    say(`Cancelling ${id}. Its workers remove their containers.`);
    await attachment.finish(workflow);
  }
  if ((await records.state.require()).state === 'running')
    await markEnded(records, { state: 'cancelled', reason: null });
  say(`Cancelled ${id}. What it has done is kept, and \`skillfit resume ${id}\` would go on from there.`);
}
