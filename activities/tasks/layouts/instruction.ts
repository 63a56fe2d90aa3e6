import { InputError } from '../../../config/faults';

/** Benchmarks open an instruction with a canary comment, to spot it in training data. Harbor shows it to no agent. */
function isCanary(line: string): boolean {
  return /canary/i.test(line) && (line.startsWith('#') || (line.startsWith('<!--') && line.endsWith('-->')));
}

export function cleanInstruction(text: string): string {
  const lines = text.split('\n');
  const start = lines.findIndex((line) => line.trim() !== '' && !isCanary(line.trim()));
  if (start < 0) throw new InputError("The task's instruction is empty.");
  return lines.slice(start).join('\n').trimEnd();
}
