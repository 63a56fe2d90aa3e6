import { randomBytes } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { startEndpoint } from '../../test/support/endpoint';
import { learner } from '../../test/support/learner';
import { writeSkill } from '../../test/support/tasks';
import { secondsOf, type Bench, type Figure, type Measure } from '../measure';
import { isRewrite, isWork, scriptedTurn } from '../script';
import { campaignOn, writeTasks } from '../tasks';

async function planning(bench: Bench, tasks: number): Promise<Figure[]> {
  await using endpoint = await startEndpoint(() => 'OK');
  await using workspace = bench.workspace();
  writeTasks(workspace.path('tasks'), tasks);
  const file = workspace.write(campaignOn(endpoint, { experiments: [{ kind: 'evolve', executors: ['scripted'] }] }));
  return [
    {
      name: `\`check --no-run\`, ${tasks} tasks`,
      value: await secondsOf(() => workspace.skillfit('check', '--no-run', 'tasks')),
      unit: 's',
    },
    {
      name: `\`run --dry-run\`, ${tasks} tasks`,
      value: await secondsOf(() => workspace.skillfit('run', '--dry-run', file)),
      unit: 's',
    },
  ];
}

async function checking(bench: Bench, tasks: number): Promise<Figure> {
  await using workspace = bench.workspace();
  writeTasks(workspace.path('tasks'), tasks);
  return {
    name: `\`check\`, ${tasks} tasks`,
    value: await secondsOf(() => workspace.skillfit('check', 'tasks')),
    unit: 's',
  };
}

async function selecting(bench: Bench, tasks: number): Promise<Figure> {
  await using workspace = bench.workspace();
  const rows = Array.from({ length: tasks }, (_, task) =>
    [...'abcdefghij'].flatMap((model) =>
      ['no_skill', 'with_skill'].map((arm) => `own,task-${task},${model},${arm},${Math.round(Math.random())}`),
    ),
  );
  writeFileSync(workspace.path('scores.csv'), ['benchmark,task,executor,condition,reward', ...rows.flat()].join('\n'));
  const tiers = ['--frontier', 'a,b,c', '--moderate', 'd,e,f', '--weak', 'g,h,i,j'];
  const value = await secondsOf(() => workspace.skillfit('select', 'scores.csv', ...tiers));
  return { name: `\`select\`, ${tasks} tasks by 10 models`, value, unit: 's' };
}

async function fitting(bench: Bench, tasks: number): Promise<Figure> {
  await using endpoint = await startEndpoint(learner, { keepRequests: false });
  await using workspace = bench.workspace();
  writeTasks(workspace.path('tasks'), tasks);
  const flags = ['--executor', 'scripted', '--base-url', endpoint.url, '--trials', '1', '--out', 'fitted/greeting'];
  const skill = writeSkill(workspace.path('greeting'));
  const value = await secondsOf(() => workspace.skillfit('fit', skill, 'tasks', ...flags));
  if (!existsSync(workspace.path('fitted/greeting')) && tasks >= 12) throw new Error('`fit` missed the scripted gain.');
  return { name: `\`fit --trials 1\`, ${tasks} tasks`, value, unit: 's', note: 'with their checks' };
}

/** From the rewriter's reply to the next rollout's first call: the gate, and the start of a container. */
async function gating(bench: Bench, megabytes: number): Promise<Figure> {
  let [rewritten, resumed] = [NaN, NaN];
  await using endpoint = await startEndpoint((request) => {
    if (isWork(request) && isRewrite(request)) rewritten = performance.now();
    else if (!Number.isNaN(rewritten) && Number.isNaN(resumed)) resumed = performance.now();
    // A name from the verifier, for which every input has to be searched.
    return scriptedTurn(request, 2, 'Mind test_answer.');
  });
  await using workspace = bench.workspace();
  const megabyte = (): string =>
    randomBytes(500_000)
      .toString('hex')
      .replace(/(.{11}).(.{11})./g, '$1,$2\n');
  const inputs = Array.from({ length: megabytes }, (_, n) => [`environment/data/${n}.csv`, megabyte()] as const);
  writeTasks(workspace.path('tasks'), 1, Object.fromEntries(inputs));
  await workspace.run(
    campaignOn(endpoint, { experiments: [{ kind: 'evolve', executors: ['scripted'], arms: ['meta'], rounds: 1 }] }),
    3,
  );
  return {
    name: `The gate, ${megabytes} MB of inputs`,
    value: (resumed - rewritten) / 1000,
    unit: 's',
    note: "with a container's start",
  };
}

/** What users call besides `run`, at two sizes that lie ten times apart. `paper` times the commands that read results. */
export const measure: Measure = async (bench) => {
  const figures: Figure[] = [];
  for (const times of [1, 10]) {
    figures.push(
      ...(await planning(bench, times * bench.scaled(607))),
      await checking(bench, times * bench.scaled(10)),
      await selecting(bench, times * bench.scaled(607)),
      await fitting(bench, times * bench.scaled(12, 2)),
      await gating(bench, times * bench.scaled(10)),
    );
  }
  return figures;
};
