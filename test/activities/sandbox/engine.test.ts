import { join } from 'node:path';
import { connectEngine, findEngine } from '../../../activities/sandbox/engine';
import { sha256 } from '../../../activities/store/blobs';
import { scratchFolder, writeFiles } from '../../support/tasks';

test('the engine is DOCKER_HOST, else the named context, else the current one, else the default socket', () => {
  using folder = scratchFolder();
  const find = (variables: object) => findEngine({ DOCKER_CONFIG: folder.path, ...variables });
  expect(find({})).toEqual({ host: 'unix:///var/run/docker.sock', certificates: null });
  const meta = (Host: string) => JSON.stringify({ Endpoints: { docker: { Host } } });
  writeFiles(folder.path, {
    'config.json': '{"currentContext": "desktop"}',
    [`contexts/meta/${sha256('desktop')}/meta.json`]: meta('unix:///desktop.sock'),
    [`contexts/meta/${sha256('lab')}/meta.json`]: meta('tcp://lab.example'),
    [`contexts/tls/${sha256('lab')}/docker/ca.pem`]: 'authority',
  });
  expect(find({}).host).toBe('unix:///desktop.sock');
  expect(
    find({
      DOCKER_HOST: 'tcp://a.example:1',
      DOCKER_CONTEXT: 'lab',
      DOCKER_TLS_VERIFY: '1',
      DOCKER_CERT_PATH: join('/', 'pem'),
    }),
  ).toEqual({ host: 'tcp://a.example:1', certificates: '/pem' });
  expect(connectEngine(find({ DOCKER_CONTEXT: 'lab' })).modem).toMatchObject({
    protocol: 'https',
    host: 'lab.example',
    port: 2376,
    ca: Buffer.from('authority'),
  });
  expect(() => find({ DOCKER_CONTEXT: 'gone' })).toThrow(/no Docker context named gone/);
});
