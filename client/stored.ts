import { openCampaign, type CampaignRecords } from '../activities/store/campaign';
import { openStore } from '../activities/store/open';
import { readEnvironment, type Environment } from '../config/environment';

/** The campaign with the id that a user typed. */
export async function storedCampaign(
  id: string,
  environment: Environment = readEnvironment(),
): Promise<CampaignRecords> {
  return openCampaign(await openStore(environment), id);
}
