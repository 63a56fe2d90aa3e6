import { command, type Register } from '../command';

export const register: Register = (program) => {
  command(
    program,
    'retry <id>',
    "Score a campaign's unscored cells from their journals. Later rounds stay as they are.",
    'skillfit retry small-models',
  )
    .option('--json', 'print the result as JSON')
    .action(async (id: string, flags: { json?: boolean }) => (await import('../control')).retry(id, flags.json));
};
