import { execFile, type ExecFileOptions } from 'node:child_process';
import { interrupted } from '../scripts/setup/script';

/** Runs a program to its end and gives its stdout. If it fails, the error holds the end of what it printed. */
export function outputOf(program: string, args: string[], options: ExecFileOptions = {}): Promise<string> {
  return new Promise((resolve, reject) => {
    const settings = { ...options, encoding: 'utf8', maxBuffer: 1 << 30, signal: interrupted } as const;
    execFile(program, args, settings, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else
        reject(new Error(`${program} ${args[0]} failed:\n${(stdout + stderr || error.message).slice(-1500).trim()}`));
    }).stdin?.end();
  });
}
