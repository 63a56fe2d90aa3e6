import { command, type Register } from '../command';

export const register: Register = (program) => {
  command(program, 'list', 'List the campaigns in the store.', 'skillfit list')
    .option('--json', 'print them as JSON')
    .action(async (flags: { json?: boolean }) => (await import('../status')).printList(flags.json));
};
