import type { CheckFlags } from '../check';
import { command, listFlag, type Register } from '../command';

export const register: Register = (program) => {
  command(
    program,
    'check <tasks...>',
    'Load, build and verify tasks with no model: untouched, then with the reference solution',
    'skillfit check ./tasks',
  )
    .option('--no-run', 'only load them, with no Docker')
    .option('--network <name>', "the containers' network: none, host or a Docker network")
    .option('--pass-env <names>', 'host variables that tasks may ask for', listFlag)
    .option('--image <name>', 'the image for rubric tasks')
    .option('--platform <name>', 'such as linux/amd64')
    .option('--json', 'print the results as JSON')
    .action(async (sources: string[], flags: CheckFlags) => (await import('../check')).check(sources, flags));
};
