import { startEndpoint } from '../../test/support/endpoint';
import type { Measure } from '../measure';
import { scriptedTurn } from '../script';
import { AT_ONCE, bareContainers, buildImage, campaignOn, writeTasks } from '../tasks';

const STEPS = 10;

/** A whole campaign of two arms and a baseline, with its checks, rewrites and report, against as many bare containers. */
export const measure: Measure = async (bench) => {
  await using endpoint = await startEndpoint((request) => scriptedTurn(request, STEPS), { keepRequests: false });
  await buildImage(bench.workspace());
  await using workspace = bench.workspace();
  workspace.variables.SKILLFIT_CONTAINERS = String(AT_ONCE);
  const [pairs, rounds] = [bench.scaled(16), 5];
  const rollouts = pairs * (1 + 3 * rounds);
  writeTasks(workspace.path('tasks'), pairs);
  const floor = await bareContainers(rollouts);
  const seconds = await workspace.run(
    campaignOn(endpoint, { experiments: [{ kind: 'evolve', executors: ['scripted'], rounds }] }),
    rollouts,
  );
  return [
    { name: `${rollouts} bare containers`, value: floor, unit: 's', note: `${AT_ONCE} at once` },
    { name: `\`evolve\`, ${rollouts} ten-step rollouts`, value: seconds, unit: 's' },
    { name: 'Over the floor', value: seconds / floor, unit: '×', atMost: 2 },
  ];
};
