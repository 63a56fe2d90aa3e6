import { existsSync } from 'node:fs';
import type { Environment } from '../../config/environment';
import type { Tier } from '../../config/model';
import { openCampaign } from '../store/campaign';
import { openStore } from '../store/open';
import { isFolder } from '../tasks/folder';
import { readText } from '../tasks/text';
import { campaignScores } from './campaign-scores';
import { parseScores } from './scores-file';
import type { Score } from './select';

export interface Screening {
  scores: Score[];
  /** By model, as far as the source gives them. */
  tiers: Map<string, Tier | undefined>;
  /** The sources of its tasks, as far as they are known. */
  sources: string[];
  damaged: string[];
}

/** `source` is a scores file or a campaign's id. */
export async function readScreening(source: string, environment: Environment): Promise<Screening> {
  if (/\.(csv|tsv)$|[\\/]/i.test(source) || (existsSync(source) && !isFolder(source))) {
    return { scores: parseScores(await readText(source), source), tiers: new Map(), sources: [], damaged: [] };
  }
  const records = await openCampaign(await openStore(environment), source);
  const plan = await records.plan.require();
  const tiers = new Map(Object.entries(plan.campaign.models).map(([name, { tier }]) => [name, tier]));
  return { ...(await campaignScores(records, plan)), tiers, sources: plan.campaign.tasks };
}
