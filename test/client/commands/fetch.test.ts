import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname } from 'node:path';
import { fetchedFolder } from '../../../activities/tasks/fetched';
import { readEnvironment } from '../../../config/environment';
import { Project } from '../../support/project';
import { writeFiles } from '../../support/tasks';

const variables = { SKILLFIT_CACHE: 'cache', no_proxy: '127.0.0.1' };
const folderOf = (project, name) => fetchedFolder(readEnvironment({ SKILLFIT_CACHE: project.path('cache') }), name);

test.each(['tessl', 'skillsbench'])('Ctrl-C while %s is being fetched leaves nothing behind', async (name) => {
  await using project = new Project(variables);
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  try {
    const started = project.start(['fetch', name, '--from', `http://127.0.0.1:${server.address().port}/mirror`]);
    await once(server, 'request');
    started.kill('SIGINT');
    expect(await started.ended).toMatchObject({ code: 130, stdout: '' });
    expect(readdirSync(dirname(folderOf(project, name)))).toEqual([]);
  } finally {
    server.close().closeAllConnections();
  }
});

test('a source that is there is not fetched again', async () => {
  await using project = new Project(variables);
  const folder = writeFiles(folderOf(project, 'paper'), { 'README.md': '' });
  expect(JSON.parse(await project.succeed('fetch', 'paper', '--from', 'gone', '--json'))).toMatchObject([
    { source: 'paper', folder },
  ]);
});

test.each([
  ['skillbench', 'Choose from skillsbench'],
  ['paper-103', 'Fetch each by its name'],
  ['docops', 'gone does not exist'],
])('fetch %s --from gone is bad usage', async (name, message) => {
  await using project = new Project(variables);
  expect(await project.run('fetch', name, '--from', 'gone')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});
