import { z } from 'zod';
import { Journal } from '../../../activities/store/journal';
import { MemoryStore } from '../../../activities/store/memory';
import { DamagedRecord } from '../../../activities/store/records';

const text = z.string();

test('a later attempt reads what an earlier one wrote, in order, and goes on from there', async () => {
  const store = new MemoryStore();
  const entries = Array.from({ length: 12 }, (_, n) => `reply ${n}`);
  for (const entry of entries) await (await Journal.open(store, 'j')).append(entry);
  expect((await Journal.open(store, 'j')).entries(text)).toEqual(entries);
  expect((await Journal.open(store, 'other')).entries(text)).toEqual([]);
});

test('a restart voids the entries before it and keeps its reason', async () => {
  const store = new MemoryStore();
  const journal = await Journal.open(store, 'j');
  await journal.append('old');
  await journal.restart('the replay differed');
  await journal.append('new');
  for (const seen of [journal, await Journal.open(store, 'j')]) {
    expect([seen.entries(text), seen.restarts]).toEqual([['new'], ['the replay differed']]);
  }
});

test('of two attempts side by side, the second to a line stops and leaves no trace', async () => {
  const store = new MemoryStore();
  const [first, second] = [await Journal.open(store, 'j'), await Journal.open(store, 'j')];
  await first.append('first');
  await expect(second.append('second')).rejects.toMatchObject({ kind: 'passing' });
  await expect(second.restart('again')).rejects.toMatchObject({ kind: 'passing' });
  expect((await Journal.open(store, 'j')).entries(text)).toEqual(['first']);
});

test('a damaged line, or an entry of the wrong shape, is never replayed', async () => {
  const store = new MemoryStore();
  const journal = await Journal.open(store, 'j');
  await journal.append(7);
  expect(() => journal.entries(text)).toThrow(DamagedRecord);
  await store.put(`j/${(await store.list('j'))[0]}`, Buffer.from('{"form'));
  await expect(Journal.open(store, 'j')).rejects.toThrow(DamagedRecord);
});
