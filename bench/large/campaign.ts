import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { CampaignRecords } from '../../activities/store/campaign';
import { openStore } from '../../activities/store/open';
import type { WrittenCampaign } from '../../config/campaign';
import { readEnvironment } from '../../config/environment';
import { TASK_QUEUE } from '../../config/work';
import { interrupted } from '../../scripts/setup/script';
import { readState } from '../../workers/embedded/state';
import { connectTemporal } from '../../workers/temporal';
import { secondsOf, type Bench, type Figure } from '../measure';
import { outputOf } from '../output';
import { writeTasks } from '../tasks';
import type { Workspace } from '../workspace';

export const PAIRS = 103;
const EXECUTORS = Array.from({ length: 7 }, (_, n) => `model-${n + 1}`);
const ROUNDS = 5;
const ID = 'large';

async function longestHistory(client: Client): Promise<number> {
  let longest = 0;
  for await (const { workflowId, runId, historyLength } of client.workflow.list()) {
    // A listing has the length only of a workflow that has ended.
    longest = Math.max(
      longest,
      historyLength || (await client.workflow.getHandle(workflowId, runId).describe()).historyLength,
    );
  }
  return longest;
}

async function serverSeconds(home: string): Promise<number> {
  const time = await outputOf('ps', ['-o', 'time=', '-p', String((await readState(home))?.serverPid)]);
  return time.split(':').reduce((seconds, part) => seconds * 60 + Number(part), 0);
}

/** Runs `evolve` on the embedded server and the folder store, to its end or for `mostSeconds`. */
export async function runLarge(
  bench: Bench,
  workspace: Workspace,
  pairs: number,
  mostSeconds = 7200,
): Promise<{ id: string; seconds: number; figures: Figure[] }> {
  const campaign: WrittenCampaign = {
    models: Object.fromEntries(EXECUTORS.map((name) => [name, { model: name, baseUrl: 'http://stand-in.invalid' }])),
    tasks: [writeTasks(workspace.path('tasks'), pairs, { 'solution/solve.sh': null })],
    experiments: [{ kind: 'evolve', executors: EXECUTORS, rounds: ROUNDS }],
  };
  const environment = readEnvironment(workspace.variables);
  await using server = await connectTemporal(environment);
  const worker = fork(join(__dirname, 'worker.ts'), [bench.installed], {
    env: workspace.variables,
    execArgv: ['--require', require.resolve('tsx/cjs')],
  });
  using _worker = { [Symbol.dispose]: () => worker.kill('SIGKILL') };
  const died = once(worker, 'exit').then(() => Promise.reject(new Error('The worker ended early.')));

  let ended = false;
  const result = server.client.workflow.execute('campaign', {
    workflowId: ID,
    taskQueue: TASK_QUEUE,
    args: [campaign],
  });
  const seconds = await secondsOf(() =>
    Promise.race([
      result.then(() => (ended = true)),
      died,
      sleep(mostSeconds * 1000, undefined, { ref: false, signal: interrupted }),
    ]),
  );
  worker.send('end');
  const [{ maxRSS, userCPUTime, systemCPUTime }] = (await once(worker, 'message')) as [NodeJS.ResourceUsage];

  const records = new CampaignRecords(await openStore(environment), ID);
  const rollouts = (await records.scored.all()).records;
  const rewrites = (await records.rewrites.ids()).length;
  const planned = EXECUTORS.length * pairs * (1 + 3 * ROUNDS);
  const passed = rollouts.filter(
    ({ score, revision }) => score === 1 && (revision?.outcome ?? 'accepted') === 'accepted',
  ).length;
  if (passed !== (ended ? planned : rollouts.length))
    throw new Error(`Only ${passed} rollouts of ${planned} went as scripted.`);
  const note = `${passed} of ${planned} rollouts and ${rewrites} rewrites in ${Math.round(seconds)} s`;
  const figures = [
    { name: 'Rollouts', value: passed / seconds, unit: 'a second', note },
    { name: "The worker's peak memory", value: (maxRSS * 1024) / 1e6, unit: 'MB', atMost: 1000 },
    { name: "The worker's processor time", value: (userCPUTime + systemCPUTime) / 1e6, unit: 's' },
    { name: "The server's processor time", value: await serverSeconds(workspace.home), unit: 's' },
    { name: 'The longest history', value: await longestHistory(server.client), unit: 'events', atMost: 10_000 },
  ];
  return { id: ID, seconds, figures };
}
