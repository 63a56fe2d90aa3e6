import type { Command } from 'commander';
import { InputError } from '../../config/faults';
import type { Rollout } from '../../config/records/rollout';
import { numberFlag } from '../command';

const FLAGS = ['experiment', 'benchmark', 'task', 'executor', 'rewriter', 'arm', 'round', 'repeat', 'phase'] as const;

export type CellFilter = Partial<Record<(typeof FLAGS)[number], string | number>>;

export function withFilterFlags(command: Command): Command {
  for (const flag of FLAGS) {
    if (flag === 'round' || flag === 'repeat') command.option(`--${flag} <n>`, `only this ${flag}`, numberFlag);
    else
      command.option(
        `--${flag} <name>`,
        flag === 'phase' ? 'only this phase of fit: chain, race or held-out' : `only this ${flag}`,
      );
  }
  return command;
}

/** The rollouts that the flags name. A flag that matches none is refused with the values that would. */
export function filtered(rollouts: Rollout[], filter: CellFilter): Rollout[] {
  return FLAGS.reduce((left, flag) => {
    const wanted = filter[flag];
    if (wanted === undefined) return left;
    const found = left.filter(
      ({ cell }) => cell[flag] === (flag === 'rewriter' && wanted === 'self' ? cell.executor : wanted),
    );
    if (found.length > 0) return found;
    const values = [...new Set(left.flatMap(({ cell }) => cell[flag] ?? []))];
    const choices = `${values.slice(0, 30).join(', ')}${values.length > 30 ? ', …' : ''}`;
    throw new InputError(
      `No cell matches --${flag} ${wanted}. ${choices ? `Choose from: ${choices}.` : 'Leave the flag out.'}`,
    );
  }, rollouts);
}
