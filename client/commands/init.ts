import { command, type Register } from '../command';
import { print, say } from '../output';
import type { StarterFlags } from '../starter';

export const register: Register = (program) => {
  command(
    program,
    'init [folder]',
    'Write a starter project: a campaign, example tasks and a place for keys',
    'skillfit init my-project --executor openai/gpt-5-nano',
  )
    .option('--executor <model>', 'provider/model, with openai, anthropic, ollama or openrouter')
    .option('--base-url <url>', "a server other than the provider's own")
    .option('--api-key-env <name>', 'the variable that holds its key')
    .option('--tool-calls <how>', 'native, or text for a server with no tool calling')
    .action(async (folder: string | undefined, flags: StarterFlags) => {
      const { writeStarter } = await import('../starter');
      const { readEnvironment } = await import('../../config/environment');
      const { notes, next } = await writeStarter(folder ?? '.', flags, readEnvironment().variables);
      say([...notes, 'Next:'].join('\n'));
      print(next);
    });
};
