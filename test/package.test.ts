import { execFile } from 'node:child_process';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { packageRoot } from '../config/package';
import { startEndpoint } from './support/endpoint';
import { learner } from './support/learner';
import { Project } from './support/project';
import { writeTask } from './support/tasks';

const run = promisify(execFile);

it('packs what a run needs and what the manual links to, and no test or source', async () => {
  const { stdout } = await run('npm', ['pack', '--dry-run', '--json', '--ignore-scripts'], { cwd: packageRoot });
  const files: string[] = JSON.parse(stdout.slice(stdout.search(/^\[/m)))[0].files.map(({ path }) => path);
  const needed = [
    'client/cli.js',
    'client/index.js',
    'client/index.d.ts',
    'workflows.bundle.js',
    'report.js',
    'config/prompts/meta.md',
    'activities/sandbox/supervisor.sh',
  ];
  expect(files).toEqual(expect.arrayContaining([...needed.map((file) => `dist/${file}`), 'LICENSE']));
  expect(files.some((file) => file.startsWith('examples/starter/tasks/'))).toBe(true);
  expect(files.filter((file) => /^(test|bench|scripts)\/|(?<!\.d)\.tsx?$/.test(file))).toEqual([]);

  const linked = files
    .filter((file) => /^(docs\/.*|(examples\/)?[A-Z]+)\.md$/.test(file))
    .flatMap((page) =>
      [...readFileSync(join(packageRoot, page), 'utf8').matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, path]) =>
        join(dirname(page), path),
      ),
    );
  expect(linked).toContain('docs/fit.md');
  expect(linked.filter((file) => !files.includes(file))).toEqual([]);
});

it('answers a global install from a git URL, which npm would leave broken, with a command that works', async () => {
  await using project = new Project();
  const repository = project.path('repository');
  cpSync(join(packageRoot, 'scripts/refuse-global-git.mjs'), join(repository, 'refuse.mjs'));
  const manifest = { name: 'small', version: '1.0.0', scripts: { prepare: 'node refuse.mjs' } };
  writeFileSync(join(repository, 'package.json'), JSON.stringify(manifest));
  const npm = { npm_config_prefix: project.path('global'), npm_config_cache: project.path('npm') };
  const sh = (command) =>
    run('sh', ['-c', command], { cwd: repository, env: { ...process.env, ...npm, npm_config_offline: 'true' } });
  await sh('git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm first');

  const { stderr } = await sh(`npm install --global git+file://${repository}`).catch((error) => error);
  await sh(/npm install --global "\$\(.*\)"/.exec(stderr)![0]);
  expect(existsSync(project.path('global/lib/node_modules/small/package.json'))).toBe(true);
});

it('lets a script define, start, await and read a campaign, and then exit', async () => {
  await using endpoint = await startEndpoint(learner);
  await using project = new Project();
  writeTask(project.path('tasks', 'one'));
  const env = { ...process.env, SKILLFIT_HOME: project.home, SKILLFIT_STORE: '', TEMPORAL_ADDRESS: '' };
  const { stdout } = await run(
    process.execPath,
    [`${packageRoot}/examples/launch.mjs`, 'tasks', 'scripted', endpoint.url],
    { cwd: project.folder, env },
  );
  expect(stdout).toContain('one baseline 2 0\none meta 2 1\n');
});
