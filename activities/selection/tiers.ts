import { InputError } from '../../config/faults';
import { tiers, type Tier } from '../../config/model';
import { notAmong } from '../../config/problems';
import type { Tiers } from './select';

/** `named` comes from the flags, and overrules `defaults`, the campaign's tiers by model. */
export function assignTiers(
  named: Partial<Tiers>,
  defaults: ReadonlyMap<string, Tier | undefined>,
  executors: string[],
): Tiers {
  const flagged = tiers.flatMap((tier) => named[tier] ?? []);
  for (const [index, model] of flagged.entries()) {
    if (!executors.includes(model))
      throw new InputError(`There are no scores of ${model}. ${notAmong(model, executors)}`);
    if (flagged.indexOf(model) < index) throw new InputError(`${model} is named twice. A model belongs to one tier.`);
  }
  const membersOf = (tier: Tier): string[] => {
    const members =
      named[tier] ?? executors.filter((model) => defaults.get(model) === tier && !flagged.includes(model));
    if (members.length > 0) return members;
    throw new InputError(`The ${tier} tier has no model. Name some with --${tier}, from: ${executors.join(', ')}.`);
  };
  return { frontier: membersOf('frontier'), moderate: membersOf('moderate'), weak: membersOf('weak') };
}
