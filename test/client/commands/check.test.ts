import { existsSync } from 'node:fs';
import { Project } from '../../support/project';
import { writeTask } from '../../support/tasks';

test('check scores each task untouched and solved, and exits 1 with the reason when one is left out', async () => {
  await using project = new Project();
  writeTask(project.path('tasks/sound'));
  writeTask(project.path('tasks/unsolved'), { 'solution/solve.sh': 'true' });
  const { code, stdout, stderr } = await project.run('check', 'tasks');
  expect(stdout).toMatch(
    /sound +passed +0 +1\n.*unsolved +left-out +0 +0\n\nunsolved: Its reference solution scores 0/,
  );
  expect(stderr).toMatch(/2 of 2/);
  expect(code).toBe(1);
});

test('with no Docker, --no-run loads and writes nothing, and a full check names the remedy', async () => {
  await using project = new Project();
  project.variables.DOCKER_HOST = `unix://${project.path('none.sock')}`;
  writeTask(project.path('sound'));
  expect(JSON.parse(await project.succeed('check', 'sound', '--no-run', '--json'))).toMatchObject([
    { task: 'sound', status: 'loaded', reason: null },
  ]);
  expect(existsSync(project.home)).toBe(false);
  expect(await project.run('check', 'sound')).toMatchObject({ code: 2, stderr: expect.stringMatching(/start Docker/) });
});
