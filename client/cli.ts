#!/usr/bin/env node
import { CommanderError } from 'commander';
import { loadDotenv } from '../config/environment';
import { codeOf, InputError, messageOf } from '../config/faults';
import { Interrupted } from './interrupt';
import { say } from './output';
import { createProgram } from './program';

const program = createProgram().hook('preAction', loadDotenv);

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
