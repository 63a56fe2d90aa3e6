import { command, numberFlag, type Register } from '../command';
import type { FitFlags } from '../fit';
import { campaignFlags } from '../flags';

export const register: Register = (program) => {
  const fit = command(
    program,
    'fit <skill> [tasks...]',
    "Give a skill that works better for a cheaper model, or say that there is none. With no tasks named, it uses the skill's evals/.",
    'skillfit fit ./my-skill --executor ollama/qwen3:1.7b --rewriter openrouter/moonshotai/kimi-k3 --out fitted/my-skill',
  )
    .requiredOption('--out <folder>', 'where the better skill goes; it must hold nothing')
    .option('--rewriter <model>', 'the model that rewrites, and by default judges (default: the executor)')
    .option('--rounds <n>', 'the most rewrites (default: 4)', numberFlag)
    .option('--trials <n>', 'rollouts of each arm on each held-out task (default: 8)', numberFlag)
    .option('--seed <n>', 'decides which tasks are held out (default: 1)', numberFlag)
    .option('--arm <name>', "the rewriter's system prompt: meta, no-meta or one-sentence (default: meta)");
  campaignFlags(fit).action(async (skill: string, tasks: string[], flags: FitFlags) =>
    (await import('../fit')).fit(skill, tasks, flags),
  );
};
