import { command, listFlag, type Register } from '../command';
import type { SelectFlags } from '../select';

export const register: Register = (program) => {
  command(
    program,
    'select <id-or-scores.csv>',
    'Print the suite of skill-sensitive pairs, from an evaluate campaign or a scores file.',
    'skillfit select screening --frontier a,b --moderate c --weak d,e > suite.json',
  )
    .option('--frontier <models>', "the frontier tier (default: by each model's `tier`)", listFlag)
    .option('--moderate <models>', 'the moderate tier', listFlag)
    .option('--weak <models>', 'the weak tier', listFlag)
    .option('--tasks <sources...>', "where the tasks are (default: the campaign's)")
    .option('--json', 'changes nothing: a suite is JSON')
    .action(async (source: string, flags: SelectFlags) => (await import('../select')).select(source, flags));
};
