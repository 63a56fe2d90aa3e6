import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { WrittenModel } from '../../config/model';
import { cacheFolder } from './cache';
import { run, succeeds } from './commands';
import { ensurePrograms } from './conda';
import { startDaemon } from './daemon';
import { download, reachable } from './download';
import { CONTEXT_WINDOW, modelfile } from './modelfile';
import { localModels, type LocalModel } from './models';
import { say, type Running } from './script';

export interface ServedModel extends Running {
  /** Its entry under a campaign's `models`, through the OpenAI API. */
  spec: WrittenModel;
  /** The `baseUrl` for the Anthropic API. */
  origin: string;
}

// Fixed, so that a campaign finds it again, and apart from the 11434 of a user's own Ollama.
const ADDRESS = '127.0.0.1:11535';
const ORIGIN = `http://${ADDRESS}`;

function ollamaVariables(): NodeJS.ProcessEnv {
  return {
    ...process.env,
    HOME: cacheFolder('ollama'),
    OLLAMA_MODELS: cacheFolder('ollama', 'models'),
    OLLAMA_HOST: ADDRESS,
    OLLAMA_NO_CLOUD: '1',
    OLLAMA_KEEP_ALIVE: '-1',
    // Rollouts take turns, and each needs a slot of its own to find its prompt still cached.
    OLLAMA_NUM_PARALLEL: '3',
    OLLAMA_MULTIUSER_CACHE: '1',
    // The older engine crashes when it copies a cached prefix between slots.
    OLLAMA_NEW_ENGINE: '1',
  };
}

function answers(): Promise<boolean> {
  return fetch(`${ORIGIN}/api/version`, { signal: AbortSignal.timeout(5000) }).then(
    ({ ok }) => ok,
    () => false,
  );
}

/** Serves the model of that name with Ollama, or else the best on the list that is here or can be downloaded. */
export async function serveLocalModel(name?: string): Promise<ServedModel> {
  const wanted = localModels.filter((model) => name === undefined || model.name === name);
  if (wanted.length === 0)
    throw new Error(`No local model is named ${name}. There are: ${localModels.map((m) => m.name).join(', ')}.`);
  await ensurePrograms(['ollama']);
  const log = join(cacheFolder('ollama'), 'server.log');
  const server = (await answers())
    ? undefined
    : await startDaemon({ name: 'Ollama', command: ['ollama', 'serve'], env: ollamaVariables(), log, answers });
  const stop = async (): Promise<void> => server?.stop();
  try {
    const model = (await firstInstalled(wanted)) ?? (await installFirstReachable(wanted));
    say(`serving ${model.repository} as ${model.name} at ${ORIGIN}`);
    const spec: WrittenModel = {
      model: model.name,
      baseUrl: `${ORIGIN}/v1`,
      concurrency: 1,
      contextWindow: CONTEXT_WINDOW,
      toolCalls: model.toolCalls,
    };
    return { spec, origin: ORIGIN, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function firstInstalled(models: LocalModel[]): Promise<LocalModel | undefined> {
  for (const model of models)
    if (await succeeds('ollama', ['show', model.name], { env: ollamaVariables() })) return model;
  return undefined;
}

function fileUrl({ repository }: LocalModel, file: string): string {
  return `${process.env.HF_ENDPOINT || 'https://huggingface.co'}/${repository}/resolve/main/${file}`;
}

async function installFirstReachable(models: LocalModel[]): Promise<LocalModel> {
  for (const model of models) {
    if (await reachable(fileUrl(model, model.files[0]))) {
      await install(model);
      return model;
    }
    say(`${model.repository} cannot be downloaded from here`);
  }
  throw new Error(
    'No local model can be downloaded. Check that huggingface.co can be reached, set HF_ENDPOINT to a mirror, ' +
      'or use a model of your own: npm start -- --executor provider/model',
  );
}

async function install(model: LocalModel): Promise<void> {
  const folder = cacheFolder('downloads', model.name);
  say(`downloading ${model.repository} (${model.gigabytes} GB) from Hugging Face into ${folder}`);
  for (const file of model.files) await download(fileUrl(model, file), join(folder, file));
  writeFileSync(join(folder, 'Modelfile'), modelfile(model));
  say(`importing it into Ollama${model.quantize ? ` as ${model.quantize}, which takes a few minutes` : ''} (once)`);
  const quantize = model.quantize ? ['--quantize', model.quantize] : [];
  await run('ollama', ['create', model.name, ...quantize], { cwd: folder, env: ollamaVariables() });
  rmSync(folder, { recursive: true });
}
