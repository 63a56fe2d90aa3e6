import { command, type Register } from '../command';

export const register: Register = (program) => {
  command(
    program,
    'status <id>',
    'Say how far a campaign is, what it has spent, and what is waiting and why.',
    'skillfit status small-models --json',
  )
    .option('--json', 'print it as JSON')
    .action(async (id: string, flags: { json?: boolean }) => (await import('../status')).printStatus(id, flags.json));
};
