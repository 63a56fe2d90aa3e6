import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { claim } from '../../../workers/embedded/claim';
import { holding } from './holding';

const root = mkdtempSync(join(tmpdir(), 'skillfit-claim-'));
afterAll(() => rmSync(root, { recursive: true }));

test('one of many claimants gets the hold, and it is free once given back', async () => {
  const home = join(root, 'many');
  const holds = (await Promise.all(Array.from({ length: 8 }, () => claim(home, 'name')))).filter(Boolean);
  expect(holds).toHaveLength(1);
  await holds[0][Symbol.asyncDispose]();
  await using again = await claim(home, 'name');
  expect(again).toBeDefined();
});

test('a hold covers one name in one home, by whatever path', async () => {
  const home = join(root, 'a long näme '.repeat(12));
  await using first = await claim(home, 'name');
  await using otherName = await claim(home, 'other');
  await using otherHome = await claim(join(root, 'other'), 'name');
  expect([first, otherName, otherHome].every(Boolean)).toBe(true);
  symlinkSync(home, join(root, 'link'));
  expect(await claim(join(root, 'link'), 'name')).toBeUndefined();
});

test('a hold is free the moment that its process is killed', async () => {
  const home = join(root, 'killed');
  await using holder = await holding('claim', home);
  expect([holder.got, await claim(home, 'name')]).toEqual([true, undefined]);
  await holder.kill('SIGKILL');
  await using hold = await claim(home, 'name');
  expect(hold).toBeDefined();
});
