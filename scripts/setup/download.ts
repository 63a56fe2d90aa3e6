import { existsSync, renameSync } from 'node:fs';
import { attach, onPath, succeeds } from './commands';
import { interrupted } from './script';

const CURL = ['--fail', '--location', '--connect-timeout', '15'];

export async function reachable(url: string): Promise<boolean> {
  if (!onPath('curl')) throw new Error('Downloads need curl. Install it and run this again.');
  return succeeds('curl', [...CURL, '--head', '--max-time', '60', url]);
}

/** Goes on from where an earlier try stopped. `file` exists only once it is whole. */
export async function download(url: string, file: string): Promise<void> {
  if (existsSync(file)) return;
  const progress = process.stderr.isTTY ? ['--progress-bar'] : ['--silent', '--show-error'];
  const part = `${file}.part`;
  const code = await attach('curl', [...CURL, ...progress, '--retry', '3', '--continue-at', '-', '-o', part, url]);
  interrupted.throwIfAborted();
  if (code !== 0) throw new Error(`Could not download ${url}. Run this again to go on from where it stopped.`);
  renameSync(part, file);
}
