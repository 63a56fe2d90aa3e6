import { existsSync } from 'node:fs';
import { appendFile, cp, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import ignore from 'ignore';
import { stringify } from 'yaml';
import { z } from 'zod';
import { campaign } from '../config/campaign';
import type { Variables } from '../config/environment';
import { codeOf, InputError, messageOf } from '../config/faults';
import { providers, type ModelSpec } from '../config/model';
import { packageRoot } from '../config/package';
import { modelFromFlags } from './flag-campaign';
import type { ServerFlags } from './flags';
import { shellWord } from './shell-word';

export interface StarterFlags extends ServerFlags {
  executor?: string;
  toolCalls?: string;
}

const CAMPAIGN_FILE = 'skillfit.yaml';
const SCHEMA_FILE = 'skillfit.schema.json';
/** Local, so that nothing is paid for until someone chooses to. */
const DEFAULT_EXECUTOR = 'ollama/qwen3:1.7b';

function campaignText({ api, model, baseUrl, apiKeyEnv, toolCalls }: ModelSpec): string {
  return `# yaml-language-server: $schema=./${SCHEMA_FILE}
name: starter

# api is openai or anthropic. apiKeyEnv names the variable that holds the server's key.
${stringify({ models: { small: { api, model, baseUrl, apiKeyEnv, toolCalls } } })}
tasks: [./tasks]

# The model runs each task, rewrites the skill and runs it again, beside a baseline that keeps the original.
experiments:
  - kind: evolve
    executors: [small]
    arms: [meta]
    rounds: 2

limits:
  steps: 20
`;
}

function schemaText(): string {
  const schema = z.toJSONSchema(campaign, {
    io: 'input',
    target: 'draft-7',
    // A validator that does not read patterns as Unicode would refuse every name.
    override: ({ jsonSchema }) => void (jsonSchema.pattern?.includes('\\p{') && delete jsonSchema.pattern),
  });
  return `${JSON.stringify(schema, null, 2)}\n`;
}

function keysText({ apiKeyEnv }: ModelSpec): string {
  const others = Object.values(providers).flatMap((provider) => provider.apiKeyEnv ?? []);
  const lines = [...new Set([apiKeyEnv ?? [], others].flat())].map(
    (name) => `${name === apiKeyEnv ? '' : '# '}${name}=`,
  );
  return `# Keys, for commands run in this folder. A variable that is already set wins.\n${lines.join('\n')}\n`;
}

/** Adds to an existing file, since the keys must stay out of git either way. Says whether it wrote. */
async function keepOutOfGit(folder: string): Promise<boolean> {
  const path = join(folder, '.gitignore');
  const rules = existsSync(path) ? await readFile(path, 'utf8') : '';
  const missing = ['.env', '.skillfit/'].filter((name) => !ignore().add(rules).ignores(name));
  if (missing.length > 0) await appendFile(path, `${/[^\n]$/.test(rules) ? '\n' : ''}${missing.join('\n')}\n`);
  return missing.length > 0;
}

async function writeFiles(folder: string, model: ModelSpec): Promise<string[]> {
  const examples = join(packageRoot, 'examples', 'starter');
  const files = {
    [CAMPAIGN_FILE]: campaignText(model),
    [SCHEMA_FILE]: schemaText(),
    '.env': keysText(model),
  };
  const names = [...new Set([...Object.keys(files), ...(await readdir(examples))])];
  const kept = names.filter((name) => existsSync(join(folder, name)));
  const written = names.filter((name) => !kept.includes(name));
  await mkdir(folder, { recursive: true });
  if (await keepOutOfGit(folder)) written.push('.gitignore');
  for (const name of names.filter((name) => !kept.includes(name))) {
    const text = files[name as keyof typeof files] as string | undefined;
    if (text === undefined) await cp(join(examples, name), join(folder, name), { recursive: true });
    else await writeFile(join(folder, name), text, { flag: 'wx', mode: name === '.env' ? 0o600 : undefined });
  }
  return [
    ...(written.length > 0 ? [`Wrote ${written.join(', ')} in ${folder}.`] : []),
    ...(kept.length > 0 ? [`Already there, and left alone: ${kept.join(', ')}.`] : []),
  ];
}

/** Writes what a starter project lacks. Gives what to tell the user, and the command that runs it. */
export async function writeStarter(
  folder: string,
  flags: StarterFlags,
  variables: Variables,
): Promise<{ notes: string[]; next: string }> {
  const file = join(folder, CAMPAIGN_FILE);
  if (flags.executor === undefined && (flags.baseUrl ?? flags.apiKeyEnv) !== undefined) {
    throw new InputError("--base-url and --api-key-env need --executor, with the model's name on that server.");
  }
  const model = modelFromFlags(flags.executor ?? DEFAULT_EXECUTOR, flags);
  const fresh = !existsSync(file);
  if (!fresh && Object.keys(flags).length > 0 && (await readFile(file, 'utf8')) !== campaignText(model)) {
    throw new InputError(
      `${file} exists, and init overwrites nothing. Change the model in it, or name another folder.`,
    );
  }
  const notes = await writeFiles(resolve(folder), model).catch((error: unknown) => {
    if (codeOf(error) === undefined) throw error;
    throw new InputError(`No project can be written in ${folder} (${messageOf(error)}). Name another folder.`);
  });
  if (fresh && flags.executor === undefined) {
    notes.push(
      `It uses a local model, which \`ollama pull ${model.model}\` gets. For another, edit models in ${file}.`,
    );
  }
  if (model.apiKeyEnv !== undefined && !variables[model.apiKeyEnv]) {
    notes.push(`Put your key in ${join(folder, '.env')}, as ${model.apiKeyEnv}.`);
  }
  const enter = resolve(folder) === resolve() ? '' : `cd ${shellWord(folder.replace(/^-/, './-'))} && `;
  return { notes, next: `${enter}skillfit run ${CAMPAIGN_FILE}` };
}
