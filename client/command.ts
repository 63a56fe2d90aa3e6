import { InvalidArgumentError, type Command } from 'commander';

/**
 * Each file in `commands/` exports one of these as `register`. `--help` loads them all, so they import anything heavy
 * inside their action. An action throws an `InputError` for exit 2, and sets `process.exitCode` for exit 1.
 */
export type Register = (program: Command) => void;

/** Adds a command, with the example that its `--help` ends on. */
export function command(program: Command, usage: string, description: string, example: string): Command {
  return program.command(usage).description(description).addHelpText('after', `\nExample:\n  ${example}`);
}

export function numberFlag(text: string): number {
  if (text.trim() === '' || !Number.isFinite(Number(text))) throw new InvalidArgumentError('It must be a number.');
  return Number(text);
}

/** For a flag that may be repeated, or hold several names with commas between them. */
export function listFlag(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').map((name) => name.trim())].filter(Boolean);
}
