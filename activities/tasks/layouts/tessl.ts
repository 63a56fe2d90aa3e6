import { readdirSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { z } from 'zod';
import type { TreeEntry } from '../../../config/records/task';
import { isSkillDocument, isSkillFolder, withoutEvals } from '../../skills/bundle';
import { parseData } from '../data';
import { isFolder, type Folder } from '../folder';
import { snapshot, type Keep } from '../snapshot';
import { loadJudged } from './judged';
import { oneTask, type Layout, type LoadContext } from './layout';
import { readRubric } from './rubric';
import { refuseFeatures } from './settings';

const tile = z.object({ skills: z.record(z.string(), z.object({ path: z.string() })).default({}) });

async function optional({ blobs }: LoadContext, folder: Folder, path: string, keep?: Keep): Promise<TreeEntry[]> {
  return isFolder(join(folder.path, path)) ? snapshot(blobs, folder, path, keep) : [];
}

/** A project is a skill, or lists its skills in `tile.json`, or keeps them in `skills/`. */
async function skillPaths(project: Folder): Promise<string[]> {
  if (isSkillFolder(project.path)) return ['.'];
  if (project.has('tile.json')) {
    const { skills } = parseData(await project.text('tile.json'), 'JSON', tile, 'tile.json');
    const paths = Object.values(skills).map(({ path }) => (isSkillDocument(path) ? posix.dirname(path) : path));
    if (paths.length > 0) return [...new Set(paths)];
  }
  if (!project.has('skills')) return [];
  return readdirSync(project.locate('skills'))
    .map((name) => `skills/${name}`)
    .filter((path) => isFolder(project.locate(path)) && isSkillFolder(project.locate(path)));
}

async function projectSkills(scenario: Folder, context: LoadContext): Promise<TreeEntry[]> {
  const evals = [scenario.parent, scenario.parent.parent].find(({ name }) => name === 'evals');
  if (!evals) return [];
  const project = evals.parent;
  return (await Promise.all((await skillPaths(project)).map((path) => context.sharedSkill(project, path)))).flat();
}

/** `task.md` and `inputs/`, or both under `scenario/`; `rubrics/task-completion.json`; `skills/`. */
export const tesslDataset: Layout = {
  claims: (names) => names.has('rubrics') && (names.has('task.md') || names.has('scenario')),
  tasks: oneTask(async (folder, context) => {
    const scenario = folder.has('scenario/task.md') ? 'scenario/' : '';
    const parts = {
      instruction: await folder.text(`${scenario}task.md`),
      rubric: await readRubric(folder, 'rubrics/task-completion.json'),
      inputs: await optional(context, folder, folder.has('scenario/inputs') ? 'scenario/inputs' : 'inputs'),
      skills: await optional(context, folder, 'skills', withoutEvals),
    };
    return loadJudged(parts, context);
  }),
};

/** `evals/<name>/` with `task.md`, `criteria.json` and perhaps `inputs/`. The skills are the enclosing project's. */
export const tesslScenario: Layout = {
  claims: (names, { path }) =>
    names.has('task.md') ? names.has('criteria.json') || basename(dirname(path)) === 'evals' : false,
  tasks: oneTask(async (folder, context) => {
    refuseFeatures('The scenario', { 'a set-up script (setup.sh)': folder.has('setup.sh') });
    const own = await optional(context, folder, 'skills', withoutEvals);
    const parts = {
      instruction: await folder.text('task.md'),
      rubric: await readRubric(folder, 'criteria.json'),
      inputs: await optional(context, folder, 'inputs'),
      skills: own.length > 0 ? own : await projectSkills(folder, context),
    };
    return loadJudged(parts, context);
  }),
};
