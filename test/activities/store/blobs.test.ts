import fc from 'fast-check';
import { Blobs } from '../../../activities/store/blobs';
import { MemoryStore } from '../../../activities/store/memory';

const ABC = 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad';

test('content is named by its SHA-256, and another worker reads it back', async () => {
  const store = new MemoryStore();
  expect(await new Blobs(store).add(Buffer.from('abc'))).toBe(ABC);
  expect(String(await new Blobs(store).read(ABC))).toBe('abc');
});

test('content that is already stored is not sent again', async () => {
  const store = new MemoryStore();
  const create = jest.spyOn(store, 'create');
  await new Blobs(store).add(Buffer.from('abc'));
  await new Blobs(store).add(Buffer.from('abc'));
  expect(create).toHaveBeenCalledTimes(1);
});

test('a failed write is not remembered as done', async () => {
  const store = new MemoryStore();
  const blobs = new Blobs(store);
  jest.spyOn(store, 'create').mockRejectedValueOnce(new Error('unreachable'));
  await expect(blobs.add(Buffer.from('abc'))).rejects.toThrow('unreachable');
  await blobs.add(Buffer.from('abc'));
  expect(String(await new Blobs(store).read(ABC))).toBe('abc');
});

test('a missing or altered blob is named, never returned', async () => {
  const store = new MemoryStore();
  await expect(new Blobs(store).read(ABC)).rejects.toThrow('it is missing');
  await store.put(`blobs/ba/${ABC}`, Buffer.from('abd'));
  await expect(new Blobs(store).read(ABC)).rejects.toThrow('does not match its hash');
});

test("a tree's hash does not depend on the order of its entries", async () => {
  const blobs = new Blobs(new MemoryStore());
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(fc.string({ minLength: 1, unit: 'grapheme' })), async (paths) => {
      const entries = paths.map((path) => ({ type: 'folder', path }));
      const hash = await blobs.addTree(entries);
      expect(await blobs.addTree(entries.toReversed())).toBe(hash);
      expect((await blobs.readTree(hash)).map(({ path }) => path)).toEqual(paths.toSorted());
    }),
  );
});
