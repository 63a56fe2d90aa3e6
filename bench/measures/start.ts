import { startEndpoint } from '../../test/support/endpoint';
import { stopEmbedded } from '../../test/support/temporal';
import { median, medianSeconds, type Measure } from '../measure';
import { isWork, scriptedTurn } from '../script';
import { buildImage, campaignOn, writeTasks } from '../tasks';

/** How soon commands answer, and how soon `run` has a model at work. Each run starts Temporal's server too. */
export const measure: Measure = async (bench) => {
  let firstCall: number | undefined;
  await using endpoint = await startEndpoint((request) => {
    if (isWork(request)) firstCall ??= performance.now();
    return scriptedTurn(request, 2);
  });
  await buildImage(bench.workspace());
  await using workspace = bench.workspace();
  writeTasks(workspace.path('tasks'), 1);
  const toFirstCall = async (name: string): Promise<number> => {
    await stopEmbedded(workspace.home);
    firstCall = undefined;
    const start = performance.now();
    await workspace.run(campaignOn(endpoint, { name }), 2);
    return ((firstCall ?? NaN) - start) / 1000;
  };
  const fresh = await toFirstCall('first');
  const times = bench.scaled(5);
  const later: number[] = [];
  while (later.length < times) later.push(await toFirstCall(`later-${later.length}`));
  return [
    { name: '`run` to the first model call', value: median(later), unit: 's', atMost: 3, note: `median of ${times}` },
    {
      name: 'The same in a new home',
      value: fresh,
      unit: 's',
      atMost: 3,
      note: 'makes the database and checks the task',
    },
    {
      name: '`status`',
      value: await medianSeconds(times, () => workspace.skillfit('status', 'first')),
      unit: 's',
      atMost: 0.5,
    },
    { name: '`--help`', value: await medianSeconds(times, () => workspace.skillfit('--help')), unit: 's', atMost: 0.5 },
  ];
};
