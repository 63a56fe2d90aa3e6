import { InvalidArgumentError } from 'commander';
import { InputError } from '../../config/faults';
import { command, numberFlag, type Register } from '../command';
import { campaignFlags, pairFlags, type CampaignFlags } from '../flags';

interface Flags extends CampaignFlags {
  minScore?: number;
  minGain?: number;
}

function shareFlag(text: string): number {
  const share = numberFlag(text);
  if (Math.abs(share) > 1) throw new InvalidArgumentError('Scores run from 0 to 1: write 0.8 for 80 points.');
  return share;
}

export const register: Register = (program) => {
  const evaluate = command(
    program,
    'evaluate <tasks...>',
    'Run each task with its skill and with none.',
    'skillfit evaluate ./tasks --skill ./my-skill --executor ollama/qwen3:1.7b --min-gain 0.1',
  )
    .option('--min-score <score>', 'exit 1 if the mean score with the skill is lower', shareFlag)
    .option('--min-gain <gain>', 'exit 1 if the mean gain over no skill is lower', shareFlag);
  campaignFlags(pairFlags(evaluate)).action(async (tasks: string[], flags: Flags) => {
    const gated = flags.minScore !== undefined || flags.minGain !== undefined;
    if (gated && flags.detach)
      throw new InputError(
        '--min-score and --min-gain need the results, which --detach does not wait for. Leave one out.',
      );
    const { campaignFromFlags } = await import('../flag-campaign');
    const campaign = campaignFromFlags(tasks, { kind: 'evaluate', executors: flags.executor }, flags);
    const records = await (await import('../conduct')).conduct(campaign, flags);
    if (records && gated) await (await import('../thresholds')).holdTo(records, flags);
  });
};
