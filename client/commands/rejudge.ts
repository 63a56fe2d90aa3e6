import { command, type Register } from '../command';
import type { RejudgeFlags } from '../rejudge';

export const register: Register = (program) => {
  command(
    program,
    'rejudge <id>',
    'Copy a campaign, with every rubric verdict redone by another judge. It runs no executor, and needs no Docker.',
    'skillfit rejudge small-models --judge openrouter/moonshotai/kimi-k3',
  )
    .requiredOption('--judge <model>', 'a model of the campaign, or provider/model')
    .option('--id <id>', "the new campaign's id (default: the old one and the judge's name)")
    .option('--base-url <url>', "a server other than the provider's own")
    .option('--api-key-env <name>', 'the variable that holds its key')
    .option('--json', 'print the result as JSON')
    .action(async (id: string, flags: RejudgeFlags) => (await import('../rejudge')).rejudgeCampaign(id, flags));
};
