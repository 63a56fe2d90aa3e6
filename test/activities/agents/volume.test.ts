import { randomUUID } from 'node:crypto';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pack } from 'tar-stream';
import { npmPackage } from '../../../activities/agents/outside/npm';
import { folderOf, mountOf, type Software } from '../../../activities/agents/outside/volume';
import { sandboxSettings } from '../../../config/campaign';
import { readEnvironment } from '../../../config/environment';
import { dockerFixture, never } from '../../support/docker';
import { scratchFolder } from '../../support/tasks';

const fixture = dockerFixture();
const { docker } = fixture.sandboxes;
afterAll(() => fixture.sandboxes.close());

function installation(variables = {}) {
  const cache = scratchFolder();
  const version = randomUUID();
  const volumes = async () => (await docker.listVolumes()).Volumes.filter(({ Name }) => Name.includes(version));
  const archive = jest.fn<ReturnType<Software['archive']>, Parameters<Software['archive']>>(async ({ scratch }) => {
    const tar = pack();
    tar.entry({ name: 'package/file' }, 'content');
    tar.finalize();
    writeFileSync(join(scratch, 'a.tar'), await buffer(tar));
    return join(scratch, 'a.tar');
  });
  const environment = readEnvironment({ ...process.env, SKILLFIT_CACHE: cache.path, ...variables });
  return {
    software: { name: 'sample', version, archive },
    site: { docker, environment, architecture: 'amd64' as const, signal: never },
    cached: () => readdirSync(join(cache.path, 'agents')),
    volumes,
    async [Symbol.asyncDispose]() {
      await fixture.sandboxes.close();
      for (const { Name } of await volumes()) await docker.getVolume(Name).remove();
      cache[Symbol.dispose]();
    },
  };
}

test('workers that install at once end with one whole, read-only copy', async () => {
  await using it = installation();
  const workers = [mountOf, mountOf];
  jest.isolateModules(() => workers.push(jest.requireActual('../../../activities/agents/outside/volume').mountOf));
  const mounts = await Promise.all(workers.map((install) => install(it.software, it.site)));
  expect(new Set(mounts.map(({ volume }) => volume)).size).toBe(1);
  expect(await it.volumes()).toHaveLength(2);
  expect(it.software.archive).toHaveBeenCalledTimes(1);

  const request = { task: await fixture.task(), skill: null, settings: sandboxSettings.parse({}), mounts: [mounts[0]] };
  await using sandbox = await fixture.sandboxes.open(request, never);
  const { output } = await sandbox.run(`cd ${folderOf(it.software)}; cat file; touch file`, 30);
  expect(output).toMatch(/^content.*Read-only/);
});

test('a volume that was pruned is filled again from the cache', async () => {
  await using it = installation();
  const first = await mountOf(it.software, it.site);
  await docker.getVolume(first.volume).remove();
  await docker.createVolume({ Name: first.volume });
  expect((await mountOf(it.software, it.site)).volume).not.toBe(first.volume);
  expect(it.software.archive).toHaveBeenCalledTimes(1);
});

test('a download that fails is held with its cause, and leaves nothing half-made', async () => {
  await using it = installation({ PATH: '/nowhere' });
  const build = { name: 'sample', integrity: '' };
  const software = npmPackage('sample', it.software.version, { amd64: build, arm64: build });
  await expect(mountOf(software, it.site)).rejects.toMatchObject({
    kind: 'held',
    message: expect.stringContaining('npm is not on PATH'),
  });
  expect([...it.cached(), ...(await it.volumes())]).toEqual([]);
});
