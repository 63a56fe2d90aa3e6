import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { packageRoot } from '../../config/package';
import { parseCampaign } from '../../config/parse';
import { localCampaign, ownModelCampaign } from '../../scripts/setup/example-campaign';
import { Project, until } from '../support/project';

test.each([localCampaign, ownModelCampaign])('%p is a valid campaign over tasks that exist', (campaignOf) => {
  const { name, tasks } = parseCampaign(campaignOf({ model: 'maker/small:1.7b', baseUrl: 'http://127.0.0.1:1/v1' }));
  expect(name).toBe('example-maker-small-1.7b');
  expect(tasks.filter((task) => !existsSync(task))).toEqual([]);
});

test.each([
  ['SIGINT', 130],
  ['SIGKILL', null],
] as const)('a server that a script started is stopped when the script gets %s', async (signal, code) => {
  await using project = new Project();
  const server = ['sh', '-c', 'trap "touch $0/stopped; exit" TERM; touch $0/up; while :; do sleep 0.1; done'];
  const source = `
    require('./scripts/setup/script').runScript(async (own) => {
      own(await require('./scripts/setup/daemon').startDaemon({
        name: 'server',
        command: ${JSON.stringify([...server, project.folder])},
        log: ${JSON.stringify(project.path('log'))},
        answers: async () => fs.existsSync(${JSON.stringify(project.path('up'))}),
      }));
      return require('./scripts/setup/commands').attach('sh', ['-c', 'echo working; exec cat']);
    });`;
  const script = spawn(process.execPath, ['--import', 'tsx', '-e', source], { cwd: packageRoot, stdio: 'pipe' });
  await once(script.stdout, 'data');
  expect(existsSync(project.path('stopped'))).toBe(false);
  script.kill(signal);
  expect((await once(script, 'exit'))[0]).toBe(code);
  await until('the server stops', () => existsSync(project.path('stopped')));
});
