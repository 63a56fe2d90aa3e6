import { command, listFlag, type Register } from '../command';
import { armFlags, campaignFlags, pairFlags, type CampaignFlags } from '../flags';

interface Flags extends CampaignFlags {
  arms?: string[];
  rewriter?: string[];
}

export const register: Register = (program) => {
  const adapt = command(
    program,
    'adapt <tasks...>',
    'Have each skill rewritten once, with no evidence, and run it beside the original.',
    'skillfit adapt ./tasks --executor ollama/qwen3:1.7b --rewriter openrouter/moonshotai/kimi-k3,self',
  ).option('--rewriter <model>', 'a model, or self for the executor (default: self)', listFlag);
  campaignFlags(pairFlags(armFlags(adapt, 'meta'))).action(async (tasks: string[], flags: Flags) => {
    const { executor: executors, arms, rewriter: rewriters } = flags;
    const { campaignFromFlags } = await import('../flag-campaign');
    const campaign = campaignFromFlags(tasks, { kind: 'adapt', executors, arms, rewriters }, flags, rewriters);
    await (await import('../conduct')).conduct(campaign, flags);
  });
};
