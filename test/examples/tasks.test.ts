import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../config/package';
import { Project } from '../support/project';

const examples = join(packageRoot, 'examples');
const folders = ['tasks', 'family/tasks', 'starter/tasks'].map((folder) => join(examples, folder));

test('every example task scores 0 untouched and 1 with its reference solution', async () => {
  await using project = new Project();
  const rows = JSON.parse(await project.succeed('check', ...folders, '--network', 'none', '--json'));
  const names = folders.flatMap((folder) => readdirSync(folder));
  expect(Object.fromEntries(rows.map(({ task, untouched, solved }) => [task, [untouched, solved]]))).toEqual(
    Object.fromEntries(names.map((name) => [name, [0, 1]])),
  );
}, 400_000);

test('tasks that share a skill hold the same text of it', () => {
  const copies = readdirSync(examples, { recursive: true, encoding: 'utf8' }).filter((it) => it.endsWith('SKILL.md'));
  const names = new Set(copies.map((path) => path.split('/').at(-2)));
  const texts = new Set(copies.map((path) => readFileSync(join(examples, path), 'utf8')));
  expect(texts.size).toBe(names.size);
});

test("the family's campaign is valid, and names tasks that are there", async () => {
  await using project = new Project();
  const planned = await project.succeed('run', join(examples, 'family/campaign.yaml'), '--dry-run', '--json');
  expect(JSON.parse(planned)).toMatchObject({ tasks: 12, leftOut: [] });
});
