import { existsSync, symlinkSync } from 'node:fs';
import { examine } from '../../../client/doctor';
import { node, room } from '../../../client/doctor/machine';
import { readEnvironment } from '../../../config/environment';
import { engines } from '../../../package.json';
import { startEndpoint } from '../../support/endpoint';
import { Project } from '../../support/project';
import { writeFiles, writeTask } from '../../support/tasks';
import { startTemporal } from '../../support/temporal';

async function findingsFor(project, variables = {}, file = undefined) {
  const ours = { SKILLFIT_HOME: project.home, SKILLFIT_STORE: '', TEMPORAL_ADDRESS: '' };
  const findings = await examine(readEnvironment({ ...process.env, ...ours, ...variables }), file);
  return Object.fromEntries(findings.map(({ name, status, detail }) => [name, `${status}: ${detail}`]));
}

test('a ready machine passes, and nothing is started or written', async () => {
  await using project = new Project();
  const { ok, findings } = JSON.parse(await project.succeed('doctor', '--json'));
  expect([ok, ...findings.map(({ name }) => name)]).toEqual([true, 'Node', 'Docker', 'Temporal', 'Store', 'Disk']);
  expect(existsSync(project.home)).toBe(false);
});

test('each missing thing is named with its remedy, and the exit code is 1', async () => {
  await using project = new Project();
  writeFiles(project.folder, { file: '' });
  const { code, stdout } = await project.start(['doctor'], {
    DOCKER_HOST: `unix://${project.path('none.sock')}`,
    PATH: project.folder,
    SKILLFIT_CACHE: project.path('cache'),
    SKILLFIT_STORE: project.path('file', 'store'),
  }).ended;
  expect(code).toBe(1);
  expect(stdout).toMatch(/^problem +Docker: .*Install or start Docker/m);
  expect(stdout).toMatch(/^warning +Temporal: .*will download it/m);
  expect(stdout).toMatch(/^problem +Store: .*is not a folder.*SKILLFIT_STORE/m);
});

test('another program named temporal is not taken for the server', async () => {
  await using project = new Project();
  writeFiles(project.folder, { 'other.sh': '#!/bin/sh\n' });
  symlinkSync('other.sh', project.path('temporal'));
  expect((await findingsFor(project, { PATH: project.folder })).Temporal).toMatch(/^problem: .*cannot run/);
});

test("a campaign's tasks and each of its models are tried, and one failure hides no other", async () => {
  await using endpoint = await startEndpoint(() => 'OK');
  await using dead = await startEndpoint(() => 'OK');
  await dead.stop();
  await using project = new Project();
  writeTask(project.path('tasks/good'));
  writeTask(project.path('tasks/broken'), { 'task.toml': '[environment' });
  project.writeCampaign({
    models: { live: endpoint.spec(), keyless: endpoint.spec({ apiKeyEnv: 'UNSET_KEY' }), dead: dead.spec() },
    tasks: ['tasks'],
    experiments: [{ kind: 'evaluate', executors: ['live', 'keyless', 'dead'] }],
  });
  expect(await findingsFor(project, {}, project.path('campaign.yaml'))).toMatchObject({
    Tasks: expect.stringMatching(/^warning: 1 loaded.*\nbroken is left out/),
    'Model live': expect.stringMatching(/^ok/),
    'Model keyless': expect.stringMatching(/^problem: .*UNSET_KEY/),
    'Model dead': expect.stringMatching(/^problem/),
  });
  expect([endpoint.requests, existsSync(project.home)]).toEqual([[], false]);
});

test('with an outside server, it says that no worker is there, and Docker is only a warning', async () => {
  await using temporal = await startTemporal();
  await using project = new Project();
  expect(
    await findingsFor(project, { ...temporal.variables, DOCKER_HOST: `unix://${project.path('none.sock')}` }),
  ).toMatchObject({
    Temporal: expect.stringMatching(/^warning: .*skillfit worker/),
    Docker: expect.stringMatching(/^warning/),
  });
});

test('the oldest Node that passes is the one that the package asks for', () => {
  const versions = ['20.9.0', '20.18.3', `${engines.node.slice('>='.length)}.0`, '22.1.0'];
  expect(versions.map((version) => node(version).status)).toEqual(['problem', 'problem', 'ok', 'ok']);
});

test('a low disk is a warning, and a full one a problem', () => {
  expect([0, 1e9, 50e9].map((bytes) => room(bytes, 'home').status)).toEqual(['problem', 'warning', 'ok']);
});
