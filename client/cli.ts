#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { loadDotenv } from '../config/environment';
import { codeOf, InputError, messageOf } from '../config/faults';
import { version } from '../config/package';
import { commands } from './commands';
import { Interrupted } from './interrupt';
import { say } from './output';

const program = new Command('skillfit')
  .description('Rewrites Agent Skills so that a weaker model can follow them, and measures whether that worked.')
  .version(version)
  .option('--debug', 'show the stack trace of an error')
  .addHelpText('after', '\nExample:\n  skillfit init && skillfit run skillfit.yaml')
  .showHelpAfterError('Add --help for the usage and an example.')
  .exitOverride()
  .hook('preAction', loadDotenv);

for (const register of commands) register(program);

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? 0 : 1));

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
  if (error instanceof Interrupted) {
    say(error.message);
    process.exit(130);
  }
  if (program.opts().debug) console.error(error);
  else say(`skillfit: ${messageOf(error)}`);
  process.exit(error instanceof InputError ? 2 : 1);
});
