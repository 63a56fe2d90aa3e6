import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { createServer } from 'node:http';
import { strToU8, zipSync } from 'fflate';
import { fetchSource } from '../../../activities/tasks/fetching/fetch';
import { writeFiles } from '../../support/tasks';
import { loading } from './loading';

const { at } = loading();

function run(pin, from, { signal = new AbortController().signal, progress = () => {}, variables = {} } = {}) {
  const transfer = { variables: { PATH: process.env.PATH, HOME: at(), ...variables }, signal, progress };
  return fetchSource({ url: from, revision: 'r', tasks: [], ...pin }, from, at('sources/x'), transfer);
}

async function serve(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/x`,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}

function commit(files) {
  const env = { PATH: process.env.PATH, HOME: at() };
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=', ...args], {
      cwd: at('repo'),
      env,
      stdio: 'pipe',
    });
  writeFiles(at('repo'), files);
  git('init');
  git('add', '.');
  git('commit', '-m', 'Change');
  return git('rev-parse', 'HEAD').toString().trim();
}

function archive(files) {
  const bytes = Buffer.from(zipSync(files));
  writeFiles(at('copy'), { 'tasks.zip': bytes });
  return { bytes, sha256: createHash('sha256').update(bytes).digest('hex') };
}

describe('a git source', () => {
  test.each(['', 'file://'])('is fetched from %s<a copy> at its pinned commit, as it was committed', async (scheme) => {
    const revision = commit({ 'a.txt': 'pinned\n' });
    commit({ 'a.txt': 'later\n' });
    writeFiles(at(), { '.gitconfig': '[core]\nautocrlf = true\n' });
    await run({ revision }, scheme + at('repo'), { variables: { GIT_DIR: at('elsewhere') } });
    expect(readFileSync(at('sources/x/a.txt'), 'utf8')).toBe('pinned\n');
    expect(readdirSync(at('sources'))).toEqual(['x']);
    expect(existsSync(at('elsewhere'))).toBe(false);
  });

  test('leaves nothing when the copy lacks the commit', async () => {
    commit({ 'a.txt': '' });
    await expect(run({ revision: 'a'.repeat(40) }, at('repo'))).rejects.toThrow(
      /could not get the commit a{40}[^]*--from/,
    );
    expect(readdirSync(at('sources'))).toEqual([]);
  });

  test('says so when git is not installed', async () => {
    await expect(run({}, at(), { variables: { PATH: at() } })).rejects.toThrow('git is not installed');
  });

  test("keeps a mirror's password out of its error", async () => {
    using server = await serve((_, response) => response.writeHead(404).end());
    const error = await run({}, server.url.replace('//', '//me:hunter2@')).catch((thrown) => thrown);
    expect(error.message).toContain(server.url);
    expect(error.message).not.toContain('hunter2');
  });
});

describe('an archive', () => {
  const files = {
    'tasks/a/run.sh': [strToU8('true'), { os: 3, attrs: 0o100755 * 65536 }],
    'tasks/é/b.txt': strToU8('b'),
  };

  test('is downloaded through redirects, with progress, and unpacked with its run bits', async () => {
    const { bytes, sha256 } = archive(files);
    using server = await serve(({ url }, response) =>
      url === '/x' ? response.writeHead(302, { location: '/y' }).end() : response.end(bytes),
    );
    const progress = jest.fn();
    await run({ sha256 }, server.url, { progress });
    expect(statSync(at('sources/x/tasks/a/run.sh')).mode & 0o100).toBe(0o100);
    expect(readFileSync(at('sources/x/tasks/é/b.txt'), 'utf8')).toBe('b');
    expect(progress).toHaveBeenCalledWith(expect.stringContaining('Received'));
  });

  test('may be fetched twice at once, from a local copy, and old drafts go', async () => {
    const { sha256 } = archive(files);
    utimesSync(writeFiles(at('sources/.draft-old'), {}), 1, 1);
    await Promise.all([run({ sha256 }, at('copy')), run({ sha256 }, at('copy/tasks.zip'))]);
    expect(readdirSync(at('sources'))).toEqual(['x']);
  });

  test.each([
    ['other bytes', (response) => response.end('other'), 'has the SHA-256'],
    ['an error', (response) => response.writeHead(503).end(), 'answered 503'],
    [
      'half of it',
      (response) => response.writeHead(200, { 'content-length': 99 }).write('a', () => response.destroy()),
      'could not be downloaded',
    ],
  ])('leaves nothing when the server sends %s', async (_, answer, cause) => {
    using server = await serve((_, response) => answer(response));
    await expect(run({ sha256: archive(files).sha256 }, server.url)).rejects.toThrow(cause);
    expect(readdirSync(at('sources'))).toEqual([]);
  });

  test.each([
    [{ '../../escaped': strToU8('x') }, 'invalid relative path'],
    [{ link: [strToU8('..'), { os: 3, attrs: 0o120777 * 65536 }] }, 'holds a link'],
  ])('is refused when an entry could leave its folder (%#)', async (entries, cause) => {
    await expect(run({ sha256: archive({ ...files, ...entries }).sha256 }, at('copy'))).rejects.toThrow(cause);
    expect(readdirSync(at('sources'))).toEqual([]);
  });
});

test.each([{}, { sha256: '0' }])('a stalled fetch stops when asked to, and leaves nothing (%j)', async (pin) => {
  const stop = new AbortController();
  using server = await serve(() => stop.abort());
  await expect(run(pin, server.url, { signal: stop.signal })).rejects.toMatchObject({ name: 'AbortError' });
  expect(readdirSync(at('sources'))).toEqual([]);
});
