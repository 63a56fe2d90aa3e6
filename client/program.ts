import { Command } from 'commander';
import { version } from '../config/package';
import { commands } from './commands';

export function createProgram(): Command {
  const program = new Command('skillfit')
    .description('Rewrites Agent Skills so that a weaker model can follow them, and measures whether that worked.')
    .version(version)
    .option('--debug', 'show the stack trace of an error')
    .addHelpText('after', '\nExample:\n  skillfit init my-project')
    .showHelpAfterError('Add --help for the usage and an example.')
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .helpCommand(false)
    .exitOverride();
  for (const [heading, group] of Object.entries(commands)) {
    program.commandsGroup(heading);
    for (const register of group) register(program);
  }
  return program;
}
