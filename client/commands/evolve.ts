import { command, numberFlag, type Register } from '../command';
import { armFlags, campaignFlags, pairFlags, type CampaignFlags } from '../flags';

interface Flags extends CampaignFlags {
  arms?: string[];
  rounds?: number;
  rewriter?: string;
  evidence: boolean;
}

export const register: Register = (program) => {
  const evolve = command(
    program,
    'evolve <tasks...>',
    'Have a model rewrite its skills from its own rollouts, round after round, beside a baseline.',
    'skillfit evolve ./tasks --executor ollama/qwen3:1.7b --rounds 3',
  )
    .option('--rounds <n>', 'rounds of rewriting (default: 5)', numberFlag)
    .option('--rewriter <model>', 'a rewriter other than the executor')
    .option('--no-evidence', 'do not show the rewriter the last rollout');
  campaignFlags(pairFlags(armFlags(evolve, 'meta,no-meta'))).action(async (tasks: string[], flags: Flags) => {
    const { executor: executors, arms, rounds, rewriter, evidence } = flags;
    const { campaignFromFlags } = await import('../flag-campaign');
    const campaign = campaignFromFlags(tasks, { kind: 'evolve', executors, arms, rounds, rewriter, evidence }, flags, [
      rewriter,
    ]);
    await (await import('../conduct')).conduct(campaign, flags);
  });
};
