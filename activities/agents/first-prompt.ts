import type { Job } from './agent';

/** The same for every agent. With no skill it is the start of every other arm's prompt, so arms differ in the skill alone. */
export function firstPrompt({ instruction, skills, sandbox }: Pick<Job, 'instruction' | 'skills' | 'sandbox'>): string {
  return [
    instruction.trim(),
    `Your working folder is ${sandbox.workdir}.`,
    ...skills.map(
      ({ folder, text }) => `A skill for this task, with its files in ${folder}:\n<skill>\n${text}\n</skill>`,
    ),
  ].join('\n\n');
}
