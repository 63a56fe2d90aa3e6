import pLimit from 'p-limit';
import { Blobs } from '../activities/store/blobs';
import { MemoryStore } from '../activities/store/memory';
import { openStore } from '../activities/store/open';
import { loadTasks } from '../activities/tasks/load';
import { sandboxSettings } from '../config/campaign';
import { readEnvironment } from '../config/environment';
import { InputError, isFault } from '../config/faults';
import type { LeftOut } from '../config/records/task';
import { print, printJson, say, table } from './output';

export interface CheckFlags {
  run: boolean;
  json?: boolean;
  network?: string;
  passEnv?: string[];
  image?: string;
  platform?: string;
}

interface Row {
  benchmark: string;
  task: string;
  status: 'passed' | 'loaded' | 'left-out';
  untouched: number | null;
  solved: number | null;
  reason: string | null;
}

/** Builds and installs are heavy, unlike rollouts, which mostly wait. */
const TASKS_PER_CPU = 1;

const leftOutRow = (task: LeftOut): Row => ({ ...task, status: 'left-out', untouched: null, solved: null });

async function checkTasks(sources: string[], flags: CheckFlags): Promise<Row[]> {
  const { network, passEnv, image, platform } = flags;
  const parsed = sandboxSettings.safeParse({ network, passEnv, image, platform });
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    throw new InputError(`--${String(issue?.path[0]).replace('passEnv', 'pass-env')}: ${issue?.message}`);
  }
  const environment = readEnvironment();
  const store = flags.run ? await openStore(environment) : new MemoryStore();
  const blobs = new Blobs(store);
  const { pairs, leftOut } = await loadTasks(sources, { blobs, environment, image });
  const loaded = pairs.map(({ benchmark, task }): Row => ({
    benchmark,
    task,
    status: 'loaded',
    untouched: null,
    solved: null,
    reason: null,
  }));
  if (!flags.run || pairs.length === 0) return [...loaded, ...leftOut.map(leftOutRow)];

  const { DockerSandboxes } = await import('../activities/sandbox/docker');
  const { recheckTask } = await import('../activities/scoring/check');
  const sandboxes = new DockerSandboxes({ environment, blobs });
  await sandboxes.probe();
  await sandboxes.sweep();
  const limit = pLimit(Math.max(2, (await sandboxes.engine()).cpus * TASKS_PER_CPU));
  const stop = new AbortController();
  const interrupt = (): void => stop.abort(new Error('The check was interrupted.'));
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);

  let done = 0;
  const rows = pairs.map((pair, index) =>
    limit(async (): Promise<Row> => {
      stop.signal.throwIfAborted();
      say(`Checking ${pair.task}`);
      const { problem, untouched, solved } = await recheckTask(
        { sandboxes, store, blobs },
        pair,
        parsed.data,
        stop.signal,
      ).catch((error: unknown) => {
        if (!isFault(error)) throw error;
        return { problem: `It could not be checked now. ${error.message}`, untouched: null, solved: null };
      });
      say(`${(done += 1)} of ${pairs.length}: ${pair.task} ${problem === null ? 'passed' : 'is left out'}`);
      return {
        ...loaded[index]!,
        status: problem === null ? 'passed' : 'left-out',
        untouched,
        solved,
        reason: problem,
      };
    }),
  );
  try {
    return [...(await Promise.all(rows)), ...leftOut.map(leftOutRow)];
  } finally {
    interrupt();
    await sandboxes.close();
  }
}

function printRows(rows: Row[], ran: boolean): void {
  const score = (value: number | null): string => (value === null ? '-' : String(Number(value.toFixed(3))));
  const cells = rows.map((row) => [
    row.benchmark,
    row.task,
    row.status,
    ...(ran ? [score(row.untouched), score(row.solved)] : []),
  ]);
  print(table(['benchmark', 'task', 'status', ...(ran ? ['untouched', 'solution'] : [])], cells));
  const leftOut = rows.filter(({ status }) => status === 'left-out');
  for (const { task, reason } of leftOut) print(`\n${task}: ${reason?.replaceAll('\n', '\n  ')}`);
  print(`\n${rows.length - leftOut.length} of ${rows.length} ${ran ? 'passed' : 'loaded'}.`);
}

export async function check(sources: string[], flags: CheckFlags): Promise<void> {
  const rows = await checkTasks(sources, flags);
  if (flags.json) printJson(rows);
  else printRows(rows, flags.run);
  if (rows.some(({ status }) => status === 'left-out')) process.exitCode = 1;
}
