import { plainName } from '../../config/experiment';
import { InputError } from '../../config/faults';
import { parseCampaign } from '../../config/parse';
import { plan as planSchema, type Plan } from '../../config/records/campaign';
import { hash } from '../../config/records/format';
import type { Dependencies } from '../dependencies';
import type { CampaignRecords } from '../store/campaign';
import { DamagedRecord } from '../store/records';
import { absolute } from './paths';
import { commit, reconcile } from './commit';
import { makePlan } from './plan';
import { preflight } from './preflight';

export function checkId(id: string): string {
  const parsed = plainName.safeParse(id);
  if (!parsed.success)
    throw new InputError(`${id} cannot be a campaign's id: an id ${parsed.error.issues[0]?.message}.`);
  return id;
}

/**
 * The plan for a workflow's input. Our commands have made and committed it, and name it under `snapshot`. Any other
 * input is a campaign whose paths are this worker's.
 */
export async function planFor(
  input: unknown,
  records: CampaignRecords,
  dependencies: Dependencies,
  signal: AbortSignal,
): Promise<Plan> {
  const { blobs, environment } = dependencies;
  const snapshot = hash.safeParse((input as { snapshot?: unknown } | undefined)?.snapshot).data;
  if (snapshot === undefined) {
    const campaign = absolute(parseCampaign(input), '.');
    const { plan } = await reconcile(records, await makePlan(records.id, campaign, blobs, environment), false);
    await preflight(plan, dependencies, signal);
    await commit(records, plan);
    return plan;
  }
  const plan = await blobs.readRecord(planSchema, snapshot).catch((error: unknown) => {
    if (!(error instanceof DamagedRecord)) throw error;
    throw new InputError(
      `The worker's store, ${environment.store}, does not have the campaign. Give the command and every worker the same SKILLFIT_STORE.`,
    );
  });
  // Such an input may be started again by hand, as the Web UI offers to.
  if ((await records.state.get())?.state !== 'running')
    await commit(records, (await reconcile(records, { ...plan, id: records.id }, false)).plan);
  await preflight(plan, dependencies, signal);
  return plan;
}
