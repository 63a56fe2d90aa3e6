import { randomBytes, randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { FolderStore } from '../../../activities/store/folder';
import { MemoryStore } from '../../../activities/store/memory';
import { openStore } from '../../../activities/store/open';
import { S3Store } from '../../../activities/store/s3';
import { readEnvironment } from '../../../config/environment';
import { startS3 } from '../../support/s3';

const root = mkdtempSync(join(tmpdir(), 'skillfit-store-'));
const bytes = (text) => Buffer.from(text);
let s3;

beforeAll(async () => {
  s3 = await startS3();
});

afterAll(async () => {
  await s3?.[Symbol.asyncDispose]();
  rmSync(root, { recursive: true });
});

describe.each([
  ['a folder', () => new FolderStore(join(root, randomUUID(), 'störe one'))],
  ['memory', () => new MemoryStore()],
  ['S3', () => new S3Store(`${s3.url}/${randomUUID()}/störe one/`, s3.variables)],
])('a store in %s', (_, open) => {
  test('holds nothing at first', async () => {
    const store = open();
    expect([await store.get('a/b'), await store.has('a/b'), await store.list('a')]).toEqual([undefined, false, []]);
  });

  test.each([0, 1, 6 << 20])('gives back a value of %i bytes unchanged', async (size) => {
    const [store, value] = [open(), randomBytes(size)];
    await store.create('a/b', value);
    expect((await store.get('a/b')).equals(value)).toBe(true);
    expect(await store.has('a/b')).toBe(true);
  });

  test('creates a key once, even with the same value', async () => {
    const store = open();
    expect(await store.create('k', bytes('first'))).toBe(true);
    expect(await store.create('k', bytes('first'))).toBe(false);
    expect(await store.create('k', bytes('second'))).toBe(false);
    expect(String(await store.get('k'))).toBe('first');
  });

  test('lets exactly one of many racing writers win, and keeps its value', async () => {
    const store = open();
    for (const key of ['a/1', 'c/d/2']) {
      const wrote = await Promise.all(Array.from({ length: 4 }, (_, n) => store.create(key, bytes(`${n}`))));
      expect(wrote.filter(Boolean)).toHaveLength(1);
      expect(String(await store.get(key))).toBe(`${wrote.indexOf(true)}`);
    }
  });

  test('never shows half of a value that is being replaced', async () => {
    const store = open();
    const values = ['a', 'b', 'c', 'd'].map((letter) => Buffer.alloc(200_000, letter));
    await store.put('k', values[0]);
    for (const value of values) {
      const [, seen] = await Promise.all([store.put('k', value), store.get('k')]);
      expect(values.some((whole) => whole.equals(seen))).toBe(true);
      expect((await store.get('k')).equals(value)).toBe(true);
    }
  });

  test('lists the values and folders directly under a folder, sorted', async () => {
    const store = open();
    for (const key of ['f/z.json', 'f/sub/deep/1', 'f/sub/2', 'f/sub.json', 'f/B', 'f2/other', 'f.json']) {
      await store.put(key, bytes(key));
    }
    expect(await store.list('f')).toEqual(['B', 'sub', 'sub.json', 'z.json']);
  });

  test('keeps names with spaces, accents and URL or XML syntax', async () => {
    const store = open();
    const names = ['a b', 'a+b', 'a%20b', 'é日本', 'q?x=1&y#z', '<i>'].sort();
    for (const name of names) await store.create(`f/${name}`, bytes(name));
    expect(await store.list('f')).toEqual(names);
    for (const name of names) expect(String(await store.get(`f/${name}`))).toBe(name);
  });

  test('lists more than a page of keys', async () => {
    const store = open();
    const names = Array.from({ length: 1010 }, (_, n) => String(n).padStart(4, '0'));
    const limit = pLimit(16);
    await Promise.all(names.map((name) => limit(() => store.put(`f/${name}`, bytes('')))));
    expect(await store.list('f')).toEqual(names);
  });

  test('removes a key, twice without error, after which it can be created again', async () => {
    const store = open();
    await store.create('f/k', bytes('1'));
    await store.remove('f/k');
    await store.remove('f/k');
    expect([await store.get('f/k'), await store.list('f')]).toEqual([undefined, []]);
    expect(await store.create('f/k', bytes('2'))).toBe(true);
  });
});

test('no key leaves a folder or a prefix', async () => {
  for (const store of [new FolderStore(join(root, 'inner')), new S3Store(`${s3.url}/inner`, s3.variables)]) {
    await expect(store.put('../outside', bytes(''))).rejects.toThrow('may not leave the store');
  }
});

describe('S3 in particular', () => {
  /** A store whose requests pass through `meddle`, which may answer them or call `forward`. */
  async function meddled(meddle) {
    const proxy = createServer((incoming, outgoing) => {
      const forward = (onAnswer = (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers))) =>
        incoming.pipe(
          request(s3.endpoint, { method: incoming.method, path: incoming.url, headers: incoming.headers }, onAnswer),
        );
      meddle(incoming, outgoing, forward);
    }).listen(0, '127.0.0.1');
    await once(proxy, 'listening');
    const variables = { ...s3.variables, AWS_ENDPOINT_URL: `http://127.0.0.1:${proxy.address().port}` };
    const close = () => proxy.close().closeAllConnections();
    return Object.assign(new S3Store(`${s3.url}/${randomUUID()}`, variables), { [Symbol.dispose]: close });
  }
  const writesRecord = ({ method, url }) => method === 'PUT' && url.includes('/record');
  const refuse = (outgoing, status, code) => outgoing.writeHead(status).end(`<Error><Code>${code}</Code></Error>`);

  test('SKILLFIT_STORE opens it, and a bucket with no prefix works', async () => {
    const store = await openStore(readEnvironment({ ...s3.variables, SKILLFIT_STORE: s3.url }));
    await store.create('top/k', bytes('1'));
    expect(await new S3Store(`${s3.url}/top`, s3.variables).get('k')).toEqual(bytes('1'));
  });

  test('a write that landed while its answer was lost counts as written', async () => {
    let writes = 0;
    using store = await meddled((incoming, outgoing, forward) =>
      writesRecord(incoming) && ++writes === 1 ? forward(() => outgoing.destroy()) : forward(),
    );
    expect(await store.create('record', bytes('1'))).toBe(true);
    expect(writes).toBe(2);
  });

  test('a refusal whose answer was lost is still a refusal', async () => {
    let writes = 0;
    using store = await meddled((incoming, outgoing, forward) =>
      writesRecord(incoming) && ++writes === 2 ? forward(() => outgoing.destroy()) : forward(),
    );
    await store.create('record', bytes('1'));
    expect(await store.create('record', bytes('1'))).toBe(false);
  });

  test('a write that overlaps another is sent again', async () => {
    let writes = 0;
    using store = await meddled((incoming, outgoing, forward) =>
      writesRecord(incoming) && ++writes === 1 ? refuse(outgoing, 409, 'ConditionalRequestConflict') : forward(),
    );
    expect(await store.create('record', bytes('1'))).toBe(true);
    expect(await store.get('record')).toEqual(bytes('1'));
  });

  test('a server that ignores If-None-Match is refused before a record is written', async () => {
    const paths = [];
    using store = await meddled(
      (incoming, outgoing) => paths.push(incoming.url) && incoming.resume() && outgoing.end(),
    );
    await expect(store.create('record', bytes('1'))).rejects.toMatchObject({
      kind: 'held',
      message: expect.stringContaining('ignores If-None-Match'),
    });
    expect(paths.join()).not.toContain('/record');
  });

  test('an outage is a passing fault, and the store works once it is over', async () => {
    let down = true;
    using store = await meddled((_, outgoing, forward) => (down ? refuse(outgoing, 500, 'InternalError') : forward()));
    await Promise.all(
      [store.create('k', bytes('1')), store.get('k'), store.has('k'), store.list('f')].map((call) =>
        expect(call).rejects.toMatchObject({ kind: 'passing' }),
      ),
    );
    down = false;
    expect(await store.create('k', bytes('1'))).toBe(true);
  });

  test('a value cut short is a passing fault', async () => {
    using store = await meddled((_, outgoing) =>
      outgoing.writeHead(200, { 'content-length': 100 }).write('half', () => outgoing.destroy()),
    );
    await expect(store.get('k')).rejects.toMatchObject({ kind: 'passing' });
  });

  test("a full server is a person's to fix", async () => {
    using store = await meddled((_, outgoing) => refuse(outgoing, 507, 'XMinioStorageFull'));
    await expect(store.put('k', bytes('1'))).rejects.toMatchObject({ kind: 'held' });
  });

  test("refused keys and a missing bucket are a person's to fix, never an empty store", async () => {
    const refused = new S3Store(s3.url, { ...s3.variables, AWS_SECRET_ACCESS_KEY: 'wrong' });
    const missing = new S3Store('s3://no-such-bucket', s3.variables);
    const calls = [
      refused.get('k'),
      refused.has('k'),
      refused.create('k', bytes('')),
      missing.get('k'),
      missing.list('f'),
    ];
    await Promise.all(calls.map((call) => expect(call).rejects.toMatchObject({ kind: 'held' })));
  });

  test('an address with no bucket, or an endpoint with no scheme, names the variable', () => {
    expect(() => new S3Store('s3://', s3.variables)).toThrow('SKILLFIT_STORE');
    expect(() => new S3Store(s3.url, { ...s3.variables, AWS_ENDPOINT_URL: 'localhost:9000' })).toThrow(
      'AWS_ENDPOINT_URL',
    );
  });
});
