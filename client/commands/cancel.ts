import { command, type Register } from '../command';

export const register: Register = (program) => {
  command(
    program,
    'cancel <id>',
    'End a campaign and remove its containers. What it has done is kept.',
    'skillfit cancel small-models',
  ).action(async (id: string) => (await import('../control')).cancel(id));
};
