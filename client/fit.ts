import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { readCampaign } from '../activities/analysis/data';
import { skillDiff } from '../activities/analysis/diff';
import { fitResult } from '../activities/analysis/fit';
import { checkDestination, deliver, skillFolder } from '../activities/fit/deliver';
import { readEnvironment } from '../config/environment';
import { InputError } from '../config/faults';
import { conduct } from './conduct';
import { campaignFromFlags } from './flag-campaign';
import type { CampaignFlags } from './flags';
import { print, say } from './output';

export interface FitFlags extends CampaignFlags {
  out: string;
  rewriter?: string;
  rounds?: number;
  trials?: number;
  seed?: number;
  arm?: string;
}

export async function fit(named: string, tasks: string[], flags: FitFlags): Promise<void> {
  const [executor, ...others] = flags.executor;
  if (others.length > 0)
    throw new InputError('`fit` fits a skill to one executor. Name one, and run it again for another.');
  const skill = skillFolder(named);
  const out = resolve(flags.out);
  checkDestination(skill, out, readEnvironment().home);
  if (tasks.length === 0 && !existsSync(join(skill, 'evals'))) {
    throw new InputError(
      `${named} has no evals/ folder, and no tasks were named. \`skillfit draft ${named} --model M\` has a model write some.`,
    );
  }
  if (basename(out) !== basename(skill)) {
    say(
      `Agent Skills wants a skill's folder to have the skill's name. Give --out ${join(flags.out, basename(skill))}, or rename the folder afterwards.`,
    );
  }

  const {
    rewriter,
    rounds,
    trials,
    seed,
    arm,
    judge = rewriter === 'self' ? executor : (rewriter ?? executor),
  } = flags;
  const experiment = { kind: 'fit' as const, executor, rewriter, rounds, trials, seed, arm };
  const campaign = campaignFromFlags(tasks.length > 0 ? tasks : [skill], experiment, { ...flags, skill, judge }, [
    rewriter,
  ]);
  const records = await conduct(campaign, flags);
  if (flags.detach) say(`Once it has ended, the same command without --detach writes ${flags.out}.`);
  const [fitted] = campaign.experiments;
  if (!records || fitted?.kind !== 'fit') return;

  const { better, original, winner } = fitResult(await readCampaign(records), fitted);
  if (!better || original === null || winner === null)
    return say(`There is no better skill to offer, so ${flags.out} was not written.`);
  checkDestination(skill, out, readEnvironment().home);
  await deliver(records.blobs, winner.skill, skill, out);
  if (!flags.json) print(`\n${await skillDiff(records.blobs, original, winner.skill)}`);
  say(`The better skill is in ${flags.out}.`);
}
