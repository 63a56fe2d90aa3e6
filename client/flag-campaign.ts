import { absolute } from '../activities/planning/paths';
import { modelOf, type Campaign } from '../config/campaign';
import type { Experiment } from '../config/experiment';
import { InputError } from '../config/faults';
import { expandShorthand, providers, type ModelSpec } from '../config/model';
import { parseCampaign } from '../config/parse';
import type { CampaignFlags, ServerFlags } from './flags';

const SOURCE = 'What the flags give';

/** With `--base-url`, the provider only says which API the server speaks, and its key is not sent there. */
function writtenModel(name: string, { baseUrl, apiKeyEnv }: ServerFlags): object {
  const known = expandShorthand(name);
  if (baseUrl !== undefined) return { model: name, ...known, baseUrl, apiKeyEnv };
  if (known) return { ...known, apiKeyEnv: apiKeyEnv ?? known.apiKeyEnv };
  throw new InputError(
    `${name} is not a model. Write provider/model, with one of ${Object.keys(providers).join(', ')}, or give --base-url.`,
  );
}

export function modelFromFlags(name: string, flags: ServerFlags): ModelSpec {
  return modelOf(
    campaignFromFlags(['.'], { kind: 'evaluate', executors: [name] }, { ...flags, executor: [name] }),
    name,
  );
}

/** The same campaign that a file would give. Models are named as they were typed. */
export function campaignFromFlags(
  tasks: string[],
  experiment: { kind: Experiment['kind'] } & Record<string, unknown>,
  flags: CampaignFlags,
  rewriters: (string | undefined)[] = [],
): Campaign {
  const { executor, judge, diagnoser, concurrency, toolCalls, contextWindow, price, budgetUsd, budgetTokens } = flags;
  const providerOf = (name = ''): string | undefined => (expandShorthand(name) ? name.split('/')[0] : undefined);
  const modelNamed = (name: string): object =>
    providerOf(name) === providerOf(executor[0])
      ? { ...writtenModel(name, flags), concurrency, toolCalls, contextWindow, price, params: flags.param }
      : writtenModel(name, {});
  const names = [...executor, ...rewriters, judge, diagnoser]
    .filter((name) => name !== undefined)
    .filter((name) => name !== 'self');
  const written = {
    name: experiment.kind,
    models: Object.fromEntries(names.map((name) => [name, modelNamed(name)])),
    tasks,
    skill: flags.skill,
    experiments: [experiment],
    repeats: flags.repeats,
    agent: flags.agent,
    gate: flags.gate,
    limits: { steps: flags.steps, seconds: flags.seconds },
    judge,
    diagnoser,
    budget: (budgetUsd ?? budgetTokens) === undefined ? undefined : { usd: budgetUsd, tokens: budgetTokens },
    sandbox: { network: flags.network, image: flags.image, passEnv: flags.passEnv },
  };
  return absolute(parseCampaign(written, SOURCE), '.');
}
