import { command, type Register } from '../command';
import type { ResumeFlags } from '../control';
import { budgetFlags } from '../flags';

export const register: Register = (program) => {
  budgetFlags(
    command(
      program,
      'resume <id>',
      'Go on with a campaign that is paused, interrupted, cancelled or failed.',
      'skillfit resume small-models --budget-usd 80',
    ),
  )
    .option('--detach', 'if it needs a worker, leave one running in the background')
    .option('--json', 'print the result as JSON')
    .action(async (id: string, flags: ResumeFlags) => (await import('../control')).resume(id, flags));
};
