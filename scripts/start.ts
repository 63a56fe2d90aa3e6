import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { stringify } from 'yaml';
import { numberFlag } from '../client/command';
import { modelFromFlags } from '../client/flag-campaign';
import type { StarterFlags } from '../client/starter';
import { readEnvironment } from '../config/environment';
import { built, packageRoot } from '../config/package';
import { attach, run } from './setup/commands';
import { ensurePrograms } from './setup/conda';
import { ensureDocker } from './setup/docker';
import { localCampaign, ownModelCampaign } from './setup/example-campaign';
import { serveLocalModel } from './setup/local-model';
import { runScript, say } from './setup/script';

const { executor, localModel, rounds, id, ...server } = new Command('npm start --')
  .description('Evolve example skills with a small open model served on this machine, or with a model of your own.')
  .option('--executor <model>', 'provider/model, with openai, anthropic, ollama or openrouter; nothing is served')
  .option('--base-url <url>', "a server other than the provider's own")
  .option('--api-key-env <name>', 'the variable that holds its key')
  .option('--tool-calls <how>', 'native, or text for a server with no tool calling')
  .option('--local-model <name>', 'the model to serve (default: the best that can be downloaded)')
  .option('--rounds <n>', 'rounds of rewriting (default: 1, or 2 with --executor)', numberFlag)
  .option('--id <id>', "the campaign's id; a new one starts afresh")
  .parse()
  .opts<StarterFlags & { localModel?: string; rounds?: number; id?: string }>();

runScript(async (own) => {
  process.chdir(packageRoot);
  if (executor === undefined && Object.keys(server).length > 0)
    throw new Error('--base-url, --api-key-env and --tool-calls describe your own model. Name it with --executor.');
  const ownModel = executor === undefined ? undefined : modelFromFlags(executor, server);
  const { home, temporalAddress } = readEnvironment();

  own(await ensureDocker());
  if (temporalAddress === undefined) await ensurePrograms(['temporal']);
  const campaign = ownModel
    ? ownModelCampaign(ownModel, rounds)
    : localCampaign(own(await serveLocalModel(localModel)).spec, rounds);
  await run('npm', ['run', 'build']);

  const file = join(home, `${campaign.name}.yaml`);
  mkdirSync(home, { recursive: true });
  writeFileSync(file, stringify(campaign));
  say(`running ${file}. After Ctrl-C, the same command goes on`);
  return attach(process.execPath, [built('client', 'cli.js'), 'run', file, ...(id === undefined ? [] : ['--id', id])]);
});
