import { finish } from '../activities/ending';
import { checkRejudging, rejudge } from '../activities/scoring/rejudge';
import { CampaignRecords } from '../activities/store/campaign';
import { readEnvironment } from '../config/environment';
import { plainName } from '../config/experiment';
import { InputError } from '../config/faults';
import type { ModelSpec } from '../config/model';
import { withModel } from './direct';
import { modelFromFlags } from './flag-campaign';
import type { ServerFlags } from './flags';
import { say } from './output';
import { printResults } from './results/print';
import { storedCampaign } from './stored';

const PROGRESS_MS = 5000;

export interface RejudgeFlags extends ServerFlags {
  judge: string;
  id?: string;
  json?: boolean;
}

/** A model of the campaign keeps its settings. At another address it gets only the key that the flags name. */
function judgeOf(models: Record<string, ModelSpec>, flags: RejudgeFlags): ModelSpec {
  const known = Object.hasOwn(models, flags.judge) ? models[flags.judge] : undefined;
  if (!known) return modelFromFlags(flags.judge, flags);
  const { baseUrl = known.baseUrl, apiKeyEnv = flags.baseUrl === undefined ? known.apiKeyEnv : undefined } = flags;
  const checked = modelFromFlags(known.model, { baseUrl, apiKeyEnv });
  return { ...known, baseUrl: checked.baseUrl, apiKeyEnv: checked.apiKeyEnv };
}

export async function rejudgeCampaign(id: string, flags: RejudgeFlags): Promise<void> {
  const environment = readEnvironment();
  const source = await storedCampaign(id, environment);
  const plan = await source.plan.require();
  const spec = judgeOf((await source.control.get())?.models ?? plan.campaign.models, flags);
  const judgeName = flags.judge.replace(/^.*\//, '').replace(/[^\p{L}\p{N}._-]+/gu, '-');
  const named = plainName.safeParse(flags.id ?? `${id.slice(0, 50)}-${judgeName}`.slice(0, 80));
  if (!named.success) throw new InputError(`--id is not a valid id: ${named.error.issues[0]?.message}.`);
  const target = new CampaignRecords(source.store, named.data, source.blobs);
  await checkRejudging(source, target, spec);

  let told = Date.now();
  const progress = (done: number, total: number): void => {
    if (done < total && Date.now() - told < PROGRESS_MS) return;
    told = Date.now();
    say(`${done} of ${total} cells`);
  };
  const damaged = await withModel(environment, flags.judge, spec, (model, signal) => {
    say(`Judging ${id} again, as ${target.id}`);
    return rejudge({ source, target, name: flags.judge, model, progress }, signal);
  });
  for (const record of damaged) say(`Left out: ${record.message}`);
  if (plan.campaign.experiments.some(({ kind }) => kind === 'evolve' || kind === 'fit')) {
    say("The skills are those that the first judge's verdicts led to. Only their scores are new.");
  }
  const { unscored, report } = await finish(target, environment, null);
  await printResults(target, { json: flags.json ?? false });
  say(`Report: ${report}`);
  if (unscored > 0)
    say(`Unscored cells: ${unscored}. The same command asks the judge again for those that it can judge.`);
  if (unscored + damaged.length > 0) process.exitCode = 1;
}
