import { writeFileSync } from 'node:fs';
import { Blobs } from '../../../activities/store/blobs';
import { CampaignRecords } from '../../../activities/store/campaign';
import { FolderStore } from '../../../activities/store/folder';
import { MemoryStore } from '../../../activities/store/memory';
import { fetchedFolder } from '../../../activities/tasks/fetched';
import { loadTasks } from '../../../activities/tasks/load';
import { readEnvironment } from '../../../config/environment';
import { planOf, rolloutOf } from '../../support/plans';
import { Project } from '../../support/project';
import { SKILL, writeFiles, writeTask } from '../../support/tasks';

const variables = { SKILLFIT_CACHE: 'cache' };
const environmentOf = (project) => readEnvironment({ SKILLFIT_CACHE: project.path('cache') });
const load = (project, source) =>
  loadTasks([source], { blobs: new Blobs(new MemoryStore()), environment: environmentOf(project) });
const loadSuite = (project, suite) =>
  load(project, `${writeFiles(project.path('far/away'), { 'suite.json': suite })}/suite.json`);

/** Scores on which only the frontier model `f` gains from the skill. */
const sensitive = (benchmark, task) =>
  ['f', 'm', 'w'].flatMap((model) => [
    `${benchmark},${task},${model},no_skill,0`,
    `${benchmark},${task},${model},with_skill,${model === 'f' ? 1 : 0}`,
  ]);

test("a campaign's suite loads from anywhere, and an unscored cell leaves its pair undecided", async () => {
  await using project = new Project(variables);
  for (const name of ['flat', 'sensitive', 'unscored']) writeTask(project.path('bench', name));
  const { pairs } = await load(project, project.path('bench'));
  const models = {
    f: { model: 'f', tier: 'frontier' },
    m: { model: 'm', tier: 'moderate' },
    w: { model: 'w', tier: 'weak' },
  };
  const experiments = [{ kind: 'evaluate', executors: ['f', 'm', 'w'] }];
  const records = new CampaignRecords(new FolderStore(`${project.home}/store`), 'campaign');
  await records.plan.put({ ...planOf({ models, experiments, tasks: [project.path('bench')] }), pairs });
  for (const { benchmark, task } of pairs) {
    for (const [executor, arm] of ['f', 'm', 'w'].flatMap((model) => [
      [model, 'no-skill'],
      [model, 'baseline'],
    ])) {
      const cell = { experiment: 'evaluate', benchmark, task, executor, rewriter: null, arm, round: 0, repeat: 1 };
      const lost = task === 'unscored' && executor === 'f' && arm === 'no-skill';
      const rollout = rolloutOf(cell, lost ? null : Number(task !== 'flat' && executor === 'f' && arm === 'baseline'));
      await records[lost ? 'unscored' : 'scored'].put(rollout.id, rollout);
    }
  }
  const { code, stdout, stderr } = await project.run('select', 'campaign');
  expect(stderr).toContain('Undecided: bench/unscored lacks a score of f without the skill.');
  expect(code).toBe(1);
  expect(await loadSuite(project, stdout)).toEqual({ pairs: [pairs[1]], leftOut: [] });
});

test("a scores file's suite keeps the skills that the screening's suite gave, with no path of this machine", async () => {
  await using project = new Project(variables);
  const docops = writeFiles(fetchedFolder(environmentOf(project), 'docops'), { 'skills/doc/SKILL.md': SKILL });
  writeTask(`${docops}/tasks/a`, { 'environment/skills/greeting/SKILL.md': null });
  const pairs = [{ benchmark: 'docops', task: 'a', path: 'tasks/a', skills: ['doc'], skill_paths: ['skills/doc'] }];
  writeFileSync(project.path('all.json'), JSON.stringify({ pairs }));
  writeFileSync(
    project.path('scores.csv'),
    ['\uFEFFbenchmark,task,executor,condition,reward', ...sensitive('docops', 'a')].join('\r\n'),
  );
  const suite = await project.succeed(
    ...'select scores.csv --frontier f --moderate m --weak w --tasks all.json'.split(' '),
  );
  expect(JSON.parse(suite).pairs).toEqual(pairs);
  expect(await loadSuite(project, suite)).toMatchObject({ pairs: [{ task: 'a', skill: expect.any(String) }] });
  expect(await project.run('select', 'scores.csv')).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('--frontier'),
  });
});
