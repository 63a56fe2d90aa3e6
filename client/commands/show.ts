import { command, type Register } from '../command';
import { withFilterFlags } from '../results/filter';
import type { ShowOptions } from '../results/show';

export const register: Register = (program) => {
  const own = command(
    program,
    'show <id> [task]',
    "Lists a campaign's chains. Narrowed to one chain it prints each round's diff, and to one rollout its steps.",
    'skillfit show small-models\n  skillfit show small-models invoice-totals --arm meta\n  skillfit show small-models invoice-totals --arm meta --round 2',
  )
    .option('--full', "print a rollout's prompts, reasoning and whole outputs")
    .option('--json', 'print the records as JSON');
  withFilterFlags(own).action(async (id: string, task: string | undefined, options: ShowOptions) => {
    const [{ storedCampaign }, { show }] = await Promise.all([import('../stored'), import('../results/show')]);
    await show(await storedCampaign(id), { task, ...options });
  });
};
