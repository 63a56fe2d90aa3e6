import { statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { draft } from '../activities/drafting/draft';
import { DraftFolder } from '../activities/drafting/folder';
import { totalSpend } from '../activities/models/spend';
import { loadSkill } from '../activities/skills/bundle';
import { Blobs } from '../activities/store/blobs';
import { MemoryStore } from '../activities/store/memory';
import { readEnvironment } from '../config/environment';
import { InputError } from '../config/faults';
import { withModel } from './direct';
import { modelFromFlags } from './flag-campaign';
import type { ServerFlags } from './flags';
import { print, printJson, say } from './output';
import { shellWord } from './shell-word';

export const MAX_DRAFTS = 200;

export interface DraftFlags extends ServerFlags {
  model: string;
  count: number;
  out?: string;
  json?: boolean;
}

/** `fit`, with the drafting model as its rewriter. `--base-url` there is the executor's, so both share the server. */
function nextCommand(skill: string, { model, out, baseUrl, apiKeyEnv }: DraftFlags): string {
  const models =
    baseUrl === undefined
      ? ['--executor', 'PROVIDER/SMALL-MODEL', '--rewriter', model]
      : ['--executor', model, '--base-url', baseUrl, ...(apiKeyEnv ? ['--api-key-env', apiKeyEnv] : [])];
  const fitted = join('fitted', basename(resolve(skill)));
  return ['skillfit', 'fit', skill, ...(out ? [out] : []), ...models, '--out', fitted].map(shellWord).join(' ');
}

export async function draftTasks(named: string, flags: DraftFlags): Promise<void> {
  const { count } = flags;
  if (!Number.isInteger(count) || count < 1 || count > MAX_DRAFTS) {
    throw new InputError(`--count must be a whole number from 1 to ${MAX_DRAFTS}.`);
  }
  const spec = modelFromFlags(flags.model, flags);
  const blobs = new Blobs(new MemoryStore());
  const skill = await loadSkill(named, blobs);
  const skillFolder = statSync(named).isFile() ? dirname(named) : named;
  const folder = await DraftFolder.open(flags.out ?? join(skillFolder, 'evals'));
  const before = folder.tasks.length;
  const spend =
    before >= count
      ? totalSpend([])
      : await withModel(readEnvironment(), flags.model, spec, async (model, signal) => {
          await folder.create();
          say(`Drafting ${count - before} in ${folder.path}`);
          return draft({ blobs, model, skill, folder, count, tell: say }, signal);
        });

  const held = folder.tasks.length;
  const next = nextCommand(skillFolder, flags);
  if (held < count) {
    say(`Only ${held} of ${count} could be drafted. Run this again for the rest, or with a stronger model.`);
    process.exitCode = 1;
  }
  if (flags.json) return printJson({ folder: folder.path, tasks: held, added: held - before, spend, next });
  if (held === 0) return;
  const tokens = spend.calls > 0 && spend.usage ? `, for ${spend.usage.input + spend.usage.output} tokens` : '';
  print(`Model-written tasks in ${folder.path}: ${held} (${held - before} new${tokens}).`);
  print(`Read each task.md and criteria.json, and mend or delete what is wrong. Then:\n\n  ${next}`);
}
