import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { codeOf, InputError } from '../../../config/faults';
import { withoutSecrets, type Transfer } from './transfer';

/** Files come out as they were committed, no hook runs, and a stalled transfer ends. */
const SETTINGS = [
  'core.autocrlf=false',
  'core.eol=lf',
  'core.hooksPath=/dev/null',
  'http.lowSpeedLimit=1',
  'http.lowSpeedTime=120',
];

/** Inside a git hook these are set, and would turn our commands on the user's own repository. */
const REPOSITORY_VARIABLE = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR)$/;

async function git(folder: string, args: string[], { variables, signal, progress }: Transfer): Promise<void> {
  signal.throwIfAborted();
  const inherited = Object.entries(variables).filter(([name]) => !REPOSITORY_VARIABLE.test(name));
  // In a group of its own, so that stopping it stops its transport programs too.
  const child = spawn('git', [...SETTINGS.flatMap((setting) => ['-c', setting]), ...args], {
    cwd: folder,
    env: { ...Object.fromEntries(inherited), GIT_TERMINAL_PROMPT: '0' },
    stdio: ['ignore', 'ignore', 'pipe'],
    detached: true,
  });
  const stop = (): void => {
    if (child.pid !== undefined && child.exitCode === null && child.signalCode === null)
      process.kill(-child.pid, 'SIGKILL');
  };
  signal.addEventListener('abort', stop);
  let tail = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    tail = (tail + text).slice(-2000);
    const line = text.split(/[\r\n]/).findLast((candidate) => /\d%/.test(candidate));
    if (line) progress(line.trim());
  });
  try {
    const [code] = (await once(child, 'close')) as [number | null];
    signal.throwIfAborted();
    if (code !== 0)
      throw new Error(
        tail
          .trim()
          .split(/[\r\n]+/)
          .slice(-4)
          .join('\n'),
      );
  } catch (error) {
    throw codeOf(error) === 'ENOENT' ? new InputError('git is not installed. Install it, then fetch again.') : error;
  } finally {
    signal.removeEventListener('abort', stop);
  }
}

/** A commit's id is the checksum of all its files, and git verifies it. Submodules are left out. */
export async function fetchCommit(from: string, revision: string, folder: string, transfer: Transfer): Promise<void> {
  const local = existsSync(from);
  if (!local && !from.includes(':')) throw new InputError(`${from} does not exist. Give a git URL or a local clone.`);
  await git(folder, ['init', '--quiet', '--template='], transfer);
  await git(folder, ['remote', 'add', '--', 'origin', local ? resolve(from) : from], transfer);
  await git(
    folder,
    ['fetch', '--progress', '--depth=1', '--no-tags', '--no-recurse-submodules', 'origin', revision],
    transfer,
  ).catch((error: unknown) => {
    transfer.signal.throwIfAborted();
    throw new Error(
      withoutSecrets(`git could not get the commit ${revision} from ${from}:\n${(error as Error).message}\n`) +
        'Try again, or give --from a mirror or a local clone that holds that commit.',
    );
  });
  await git(folder, ['checkout', '--progress', '--detach', revision], transfer);
  await git(folder, ['remote', 'set-url', '--', 'origin', local ? resolve(from) : withoutSecrets(from)], transfer);
}
