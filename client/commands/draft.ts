import { command, numberFlag, type Register } from '../command';
import type { DraftFlags } from '../draft';

export const register: Register = (program) => {
  command(
    program,
    'draft <skill>',
    'Have a model write rubric tasks for a skill, for you to read and edit. Run again, it adds only what is missing.',
    'skillfit draft ./my-skill --model openrouter/moonshotai/kimi-k3',
  )
    .requiredOption('--model <model>', 'provider/model, with openai, anthropic, ollama or openrouter')
    .option('--count <n>', 'how many drafted tasks the folder is to hold', numberFlag, 20)
    .option('--out <folder>', "where they go (default: the skill's evals/)")
    .option('--base-url <url>', "a server other than the provider's own")
    .option('--api-key-env <name>', 'the variable that holds its key')
    .option('--json', 'print the result as JSON')
    .action(async (skill: string, flags: DraftFlags) => (await import('../draft')).draftTasks(skill, flags));
};
