import { command, type Register } from '../command';

export const register: Register = (program) => {
  command(
    program,
    'pause <id>',
    'Make no more model calls for a campaign. Replies on their way are kept.',
    'skillfit pause small-models',
  ).action(async (id: string) => (await import('../control')).pause(id));
};
