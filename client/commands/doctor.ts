import { command, type Register } from '../command';
import { print, printJson } from '../output';

export const register: Register = (program) => {
  command(
    program,
    'doctor [campaign]',
    "Say what is missing and how to get it; with a campaign's file, try its tasks, keys and endpoints too",
    'skillfit doctor skillfit.yaml',
  )
    .option('--json', 'print the findings as JSON')
    .action(async (file: string | undefined, { json }: { json?: boolean }) => {
      const { examine } = await import('../doctor');
      const { readEnvironment } = await import('../../config/environment');
      const findings = await examine(readEnvironment(), file);
      const ok = findings.every(({ status }) => status !== 'problem');
      if (json) printJson({ ok, findings });
      else {
        for (const { status, name, detail } of findings) {
          print(`${status.padEnd(8)} ${name}: ${detail.replaceAll('\n', `\n${' '.repeat(9)}`)}`);
        }
      }
      if (!ok) process.exitCode = 1;
    });
};
