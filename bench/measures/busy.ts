import { startEndpoint } from '../../test/support/endpoint';
import type { Measure } from '../measure';
import { isWork, scriptedTurn } from '../script';
import { buildImage, campaignOn, writeTasks } from '../tasks';

const SLOTS = 16;
const REPLY_MS = 2000;
const STEPS = 10;

/** The share of a slow endpoint's slots that an `evolve` campaign fills, with containers left to their default. */
export const measure: Measure = async (bench) => {
  const arrivals: number[] = [];
  await using endpoint = await startEndpoint(
    (request) => {
      if (isWork(request)) arrivals.push(performance.now());
      return { ...scriptedTurn(request, STEPS), delayMs: REPLY_MS };
    },
    { keepRequests: false },
  );
  await buildImage(bench.workspace());
  await using workspace = bench.workspace();
  const pairs = bench.scaled(64);
  writeTasks(workspace.path('tasks'), pairs);
  await workspace.run(
    campaignOn(endpoint, { experiments: [{ kind: 'evolve', executors: ['scripted'], rounds: 1 }] }, SLOTS),
    pairs * 4,
  );
  const span = Math.max(...arrivals) + REPLY_MS - Math.min(...arrivals);
  const note = `${pairs} pairs, ${arrivals.length} calls in ${Math.round(span / 1000)} s`;
  return [
    {
      name: "The slots' time in use",
      value: (100 * arrivals.length * REPLY_MS) / (SLOTS * span),
      unit: '%',
      atLeast: 90,
      note,
    },
    { name: 'The most requests in flight', value: endpoint.mostInFlight, unit: '', atMost: SLOTS },
  ];
};
