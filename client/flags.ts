import { InvalidArgumentError, type Command } from 'commander';
import { listFlag, numberFlag } from './command';

export interface LaunchFlags {
  id?: string;
  detach?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

export interface ServerFlags {
  baseUrl?: string;
  apiKeyEnv?: string;
}

export interface CampaignFlags extends LaunchFlags, ServerFlags {
  executor: string[];
  concurrency?: number;
  toolCalls?: string;
  contextWindow?: number;
  param?: Record<string, unknown>;
  price?: { input?: number; output?: number };
  judge?: string;
  diagnoser?: string;
  agent?: string;
  skill?: string;
  repeats?: number;
  gate?: string;
  steps?: number;
  seconds?: number;
  network?: string;
  image?: string;
  passEnv?: string[];
  budgetUsd?: number;
  budgetTokens?: number;
}

export function launchFlags(command: Command): Command {
  return command
    .optionsGroup('Starting:')
    .option('--id <id>', "the campaign's id")
    .option('--detach', 'start it, print its id, and leave it running')
    .option('--dry-run', 'print the cells, the calls and a cost estimate, and run nothing')
    .option('--json', 'print the result as JSON');
}

export function budgetFlags(command: Command): Command {
  return command
    .option('--budget-usd <n>', 'pause when this much is spent', numberFlag)
    .option('--budget-tokens <n>', 'pause when this many tokens are spent', numberFlag);
}

/** The flags that every command which builds a campaign takes. */
export function campaignFlags(command: Command): Command {
  command
    .optionsGroup('Models:')
    .requiredOption('--executor <model>', 'provider/model, with openai, anthropic, ollama or openrouter', listFlag)
    .option('--judge <model>', 'the model that scores rubric tasks')
    .option('--diagnoser <model>', 'the model that labels failed rollouts')
    .optionsGroup("The executor's server (for every model with the same provider/):")
    .option('--base-url <url>', "a server other than the provider's own")
    .option('--api-key-env <name>', 'the variable that holds its key')
    .option('--concurrency <n>', 'requests in flight (default: 8)', numberFlag)
    .option('--tool-calls <how>', 'native, or text for a server with no tool calling')
    .option('--context-window <tokens>', 'evidence is cut to fit it', numberFlag)
    .option('--param <key=value>', 'sent with every request, such as temperature=0.6', paramFlag)
    .option('--price <input,output>', 'USD per million tokens', priceFlag)
    .optionsGroup('Rollouts:')
    .option('--agent <name>', 'builtin, claude-code or openhands')
    .option('--steps <n>', 'the most steps in a rollout (default: 100)', numberFlag)
    .option('--seconds <n>', "the time for a rollout's commands (default: the task's)", numberFlag)
    .option('--network <name>', "the agent's network, such as none (default: the task's)")
    .option('--image <image>', 'the image for rubric tasks')
    .option('--pass-env <name>', 'a host variable that tasks may ask for', listFlag);
  return launchFlags(budgetFlags(command));
}

/** The flags of `evaluate`, `adapt` and `evolve`, which `fit` has no use for. */
export function pairFlags(command: Command): Command {
  return command
    .option('--skill <folder>', "a skill that takes the place of every task's own")
    .option('--repeats <n>', 'independent repeats of every cell (default: 1)', numberFlag);
}

export function armFlags(command: Command, arms: string): Command {
  return command
    .option('--arms <names>', `among meta, no-meta and one-sentence (default: ${arms})`, listFlag)
    .option('--gate <mode>', 'standard, paper or strict');
}

function paramFlag(text: string, earlier: Record<string, unknown> = {}): Record<string, unknown> {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined || value === undefined) throw new InvalidArgumentError('It must be key=value.');
  try {
    return { ...earlier, [key]: JSON.parse(value) as unknown };
  } catch {
    return { ...earlier, [key]: value };
  }
}

function priceFlag(text: string): CampaignFlags['price'] {
  const [input, output, ...more] = text.split(',').map(numberFlag);
  if (output === undefined || more.length > 0)
    throw new InvalidArgumentError('It must be two numbers, such as 0.1,0.3.');
  return { input, output };
}
