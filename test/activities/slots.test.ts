import { setImmediate as tick } from 'node:timers/promises';
import { Slots } from '../../activities/slots';

const never = new AbortController().signal;

it('admits in order of arrival, by weight, as slots are given back or added', async () => {
  const slots = new Slots(3);
  const entered: string[] = [];
  const take = (name: string, weight: number) => slots.take(never, weight).finally(() => entered.push(name));
  const [first] = [take('first', 2), take('heavy', 2), take('light', 1), take('last', 1)];
  await tick();
  expect(entered).toEqual(['first']);
  const held = await first;
  held[Symbol.dispose]();
  held[Symbol.dispose]();
  await tick();
  expect(entered).toEqual(['first', 'heavy', 'light']);
  slots.resize(4);
  await tick();
  expect(entered).toHaveLength(4);
});

it('lets those behind a waiter go on when it gives up', async () => {
  const slots = new Slots(2);
  const leaving = new AbortController();
  await slots.take(never);
  const heavy = slots.take(leaving.signal, 2);
  const light = slots.take(never);
  leaving.abort(new Error('Left.'));
  await expect(heavy).rejects.toThrow('Left.');
  await light;
  expect(slots.used).toBe(2);
});
