import { fixedSettings } from '../activities/planning/growth';
import { makePlan } from '../activities/planning/plan';
import { checkId } from '../activities/planning/start';
import { sha256, type Blobs } from '../activities/store/blobs';
import type { Campaign } from '../config/campaign';
import type { Environment } from '../config/environment';
import type { Plan } from '../config/records/campaign';

/**
 * Plans a campaign. With no id, it gets one from all that decides its cells: the same command then goes on with the same
 * campaign, and an edited skill or task is never answered with old results.
 */
export async function planCampaign(
  campaign: Campaign,
  id: string | undefined,
  blobs: Blobs,
  environment: Environment,
): Promise<Plan> {
  const plan = await makePlan(checkId(id ?? campaign.name), campaign, blobs, environment);
  if (id !== undefined) return plan;
  const models = Object.entries(plan.campaign.models).map(([name, spec]) => [
    name,
    fixedSettings({ ...spec, contextWindow: undefined }),
  ]);
  const settings = { ...plan.campaign, models, budget: null, tasks: null, skill: null };
  return {
    ...plan,
    id: `${campaign.name}-${sha256(JSON.stringify([settings, plan.pairs, plan.prompts])).slice(0, 8)}`,
  };
}
