/**
 * The installed package's worker, with stand-ins for containers and models, in a process of its own so that its memory
 * is its alone. Argument: the package's folder. At any message it sends its peak memory and ends.
 */
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as Stores from '../../activities/store/open';
import { readEnvironment } from '../../config/environment';
import { TASK_QUEUE } from '../../config/work';
import type * as Dependencies from '../../workers/dependencies';
import type * as Temporal from '../../workers/temporal';
import type * as Workers from '../../workers/worker';
import { instantEndpoints, instantSandboxes } from './stand-ins';

const load = createRequire(join(process.argv[2] ?? '', 'dist', 'index.js'));

async function main(): Promise<void> {
  const environment = readEnvironment();
  const store = await (load('./activities/store/open') as typeof Stores).openStore(environment);
  const real = (load('./workers/dependencies') as typeof Dependencies).createDependencies(environment, store);
  const { ended } = await (load('./workers/worker') as typeof Workers).startWorker({
    server: await (load('./workers/temporal') as typeof Temporal).connectTemporal(environment),
    taskQueue: TASK_QUEUE,
    dependencies: { ...real, sandboxes: instantSandboxes, endpoints: instantEndpoints },
    graceSeconds: 0,
    log: (level, message, { error }) =>
      void ((level === 'WARN' || level === 'ERROR') && console.error(message, error ?? '')),
  });
  await ended;
}

process.on('disconnect', () => process.exit());
process.on('message', () => process.send?.(process.resourceUsage(), () => process.exit()));
void main();
