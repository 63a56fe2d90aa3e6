#!/usr/bin/env node
import { CommanderError } from 'commander';
import { codeOf, InputError, messageOf } from '../config/faults';
import { loadDotenv } from './dotenv';
import { Interrupted } from './interrupt';
import { say } from './output';
import { createProgram } from './program';

// The S3 client is pinned to a release that supports Node 20, and warns at length that later ones do not.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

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
