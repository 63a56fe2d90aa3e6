import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readEnvironment } from '../../../config/environment';
import { obtainProgram, TEMPORAL_VERSION } from '../../../workers/embedded/program';

const root = mkdtempSync(join(tmpdir(), 'skillfit-program-'));
writeFileSync(join(root, 'LICENSE'), 'a licence');
writeFileSync(join(root, 'temporal'), '#!/bin/sh\necho released', { mode: 0o755 });
execFileSync('tar', ['-czf', 'release.tgz', 'LICENSE', 'temporal'], { cwd: root });
const archive = readFileSync(join(root, 'release.tgz'));
const names = ['linux_amd64', 'linux_arm64', 'darwin_amd64', 'darwin_arm64'].map(
  (system) => `temporal_cli_${TEMPORAL_VERSION}_${system}.tar.gz`,
);
const checksums = names.map((name) => `${createHash('sha256').update(archive).digest('hex')}  ${name}\n`).join('');

let requests;
const mirror = createServer(({ url }, response) => {
  requests += 1;
  const [, state, release, file] = url.split('/');
  if (state === 'absent' || release !== `v${TEMPORAL_VERSION}`) response.writeHead(404).end();
  else if (file === 'checksums.txt') response.end(checksums);
  else response.end(state === 'altered' ? archive.subarray(1) : archive);
});

beforeAll(() => once(mirror.listen(0, '127.0.0.1'), 'listening'));
beforeEach(() => void (requests = 0));
afterAll(() => {
  mirror.close();
  rmSync(root, { recursive: true });
});

const environmentFor = (state, PATH = '') =>
  readEnvironment({
    PATH,
    SKILLFIT_CACHE: join(root, state),
    SKILLFIT_TEMPORAL_RELEASES: `http://127.0.0.1:${mirror.address().port}/${state}`,
  });

test('the program on PATH is used, with no download', async () => {
  expect(await obtainProgram(environmentFor('unused', root))).toBe(join(root, 'temporal'));
  expect(requests).toBe(0);
});

test('with none on PATH the release is downloaded, with a notice, once', async () => {
  const notice = jest.fn();
  const program = await obtainProgram(environmentFor('whole'), notice);
  expect(String(execFileSync(program))).toBe('released\n');
  expect(await obtainProgram(environmentFor('whole'), notice)).toBe(program);
  expect([requests, notice.mock.calls.length]).toEqual([2, 1]);
});

test.each([
  ['altered', 'checksum'],
  ['absent', 'HTTP 404'],
])('an %s release leaves nothing behind, and the message gives the remedy', async (state, cause) => {
  await expect(obtainProgram(environmentFor(state))).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(new RegExp(`${cause}.*on PATH.*TEMPORAL_ADDRESS`)),
  });
  expect(existsSync(join(root, state))).toBe(false);
});
