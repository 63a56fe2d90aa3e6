import { z } from 'zod';
import { MemoryStore } from '../../../activities/store/memory';
import { DamagedRecord, Records } from '../../../activities/store/records';
import { FORMAT, format } from '../../../config/records/format';

function open() {
  const store = new MemoryStore();
  return { store, records: new Records(store, 'f', z.object({ format, score: z.number() })) };
}
const scoring = (score) => ({ format: FORMAT, score });

test('of two attempts at one record, both get the one that came first', async () => {
  const { records } = open();
  expect(await Promise.all([records.create('a', scoring(1)), records.create('a', scoring(0))])).toEqual([
    scoring(1),
    scoring(1),
  ]);
});

test('a missing record is undefined, or named where it is required', async () => {
  const { records } = open();
  expect(await records.get('a')).toBeUndefined();
  await expect(records.require('a')).rejects.toThrow('f/a.json is damaged: it is missing');
});

test.each(['', '{"format":1,"sco', 'null', '{"format":1,"score":"1"}'])(
  'the damaged record %j is named and left out',
  async (text) => {
    const { store, records } = open();
    await records.put('good', scoring(1));
    await store.put('f/bad.json', Buffer.from(text));
    await store.put('f/notes.txt', Buffer.from('not a record'));
    const all = await records.all();
    expect(all.records).toEqual([scoring(1)]);
    expect(all.damaged.map(({ key }) => key)).toEqual(['f/bad.json']);
    await expect(records.get('bad')).rejects.toThrow(DamagedRecord);
  },
);

test('a record from a later release asks for an upgrade instead of being left out', async () => {
  const { records } = open();
  await records.put('a', { format: FORMAT + 1, score: 1 });
  await expect(records.all()).rejects.toThrow('Upgrade skillfit');
});

test('an outage while reading is not taken for damage', async () => {
  const { store, records } = open();
  await records.put('a', scoring(1));
  store.get = () => Promise.reject(new Error('unreachable'));
  await expect(records.all()).rejects.toThrow('unreachable');
});
