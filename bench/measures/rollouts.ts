import { messageOf } from '../../config/faults';
import { startEndpoint } from '../../test/support/endpoint';
import type { Figure, Measure } from '../measure';
import { harbor } from '../peers/harbor';
import { inspect } from '../peers/inspect';
import { Peer, Refused } from '../peers/peer';
import { scriptedTurn } from '../script';
import { AT_ONCE, bareContainers, buildImage, campaignOn, writeTasks } from '../tasks';

const TASKS = 4;

/**
 * Each tool starts a container, runs the one command that solves the task, and runs the verifier. The peers are spared a
 * model, and get one untimed run to warm their caches. skillfit also asks its endpoint twice, and checks each task first.
 */
export const measure: Measure = async (bench) => {
  await using endpoint = await startEndpoint((request) => scriptedTurn(request, 2), { keepRequests: false });
  await buildImage(bench.workspace());
  await using workspace = bench.workspace();
  workspace.variables.SKILLFIT_CONTAINERS = String(AT_ONCE);
  const repeats = bench.scaled(13);
  const rollouts = TASKS * 2 * repeats;
  writeTasks(workspace.path('tasks'), TASKS);
  const rate = (name: string, seconds: number): Figure => ({ name, value: rollouts / seconds, unit: 'a second' });

  const floor = await bareContainers(rollouts);
  const ours = await workspace.run(campaignOn(endpoint, { repeats }), rollouts);
  const figures = [
    { ...rate('Bare `docker run --rm`', floor), note: `${rollouts} each, ${AT_ONCE} at once` },
    rate('skillfit', ours),
  ];
  for (const [name, time, atLeast] of [
    ['harbor', harbor, 5],
    ['inspect-ai', inspect, 2],
  ] as const) {
    const peer = await Peer.install(name);
    const ratio = { name: `skillfit over ${name}`, unit: '×', atLeast };
    try {
      await time(peer, workspace.path(`${name}-warm`), 1, 1);
      const theirs = await time(peer, workspace.path(name), TASKS, 2 * repeats);
      figures.push(rate(peer.label, theirs), { ...ratio, value: theirs / ours });
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      figures.push({ ...ratio, value: null, note: `${peer.label}: ${messageOf(error)}` });
    }
  }
  return figures;
};
