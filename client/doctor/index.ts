import { createEndpoints } from '../../activities/models/endpoints';
import { makePlan } from '../../activities/planning/plan';
import { callsTools } from '../../activities/planning/preflight';
import { Blobs } from '../../activities/store/blobs';
import { MemoryStore } from '../../activities/store/memory';
import { modelOf, type Campaign } from '../../config/campaign';
import type { Environment } from '../../config/environment';
import { modelsInUse } from '../../config/parse';
import type { Plan } from '../../config/records/campaign';
import { readCampaign } from '../campaign-file';
import { finding, ok, warning, type Finding } from './finding';
import { disk, docker, node, store, temporal } from './machine';

/** With an outside server the workers need Docker, keys and endpoints, and they may be on other machines. */
function forWorkers(found: Finding, { temporalAddress }: Environment): Finding {
  return found.status === 'problem' && temporalAddress !== undefined
    ? { ...found, ...warning(`${found.detail} This matters only where \`skillfit worker\` runs.`) }
    : found;
}

async function examineCampaign(campaign: Campaign, environment: Environment): Promise<Finding[]> {
  let pairs: Plan['pairs'] = [];
  const tasks = await finding('Tasks', async () => {
    const plan = await makePlan(campaign.name, campaign, new Blobs(new MemoryStore()), environment);
    pairs = plan.pairs;
    const loaded = `${pairs.length} loaded. \`skillfit check\` builds them and tries their verifiers.`;
    const leftOut = plan.leftOut.map(({ task, reason }) => `${task} is left out: ${reason}`);
    return leftOut.length === 0 ? ok(loaded) : warning([loaded, ...leftOut].join('\n'));
  });
  const endpoints = createEndpoints(environment);
  const models = await Promise.all(
    modelsInUse(campaign).map((name) =>
      finding(`Model ${name}`, async () => {
        const spec = modelOf(campaign, name);
        const tools = callsTools({ campaign, pairs }, name);
        await endpoints.probe(name, spec, { tools }, new AbortController().signal);
        return ok(`${spec.model} answers at ${spec.baseUrl}`);
      }),
    ),
  );
  await endpoints.close();
  return [tasks, ...models.map((found) => forWorkers(found, environment))];
}

/** Starts nothing and leaves nothing behind. Each of a campaign's models is sent the probe that `run` sends. */
export async function examine(environment: Environment, file?: string): Promise<Finding[]> {
  const campaign = file === undefined ? undefined : await readCampaign(file);
  const findings = await Promise.all([
    finding('Node', () => node()),
    finding('Docker', () => docker(environment)).then((found) => forWorkers(found, environment)),
    finding('Temporal', () => temporal(environment)),
    finding('Store', () => store(environment)),
    finding('Disk', () => disk(environment)),
    campaign ? examineCampaign(campaign, environment) : [],
  ]);
  return findings.flat();
}
