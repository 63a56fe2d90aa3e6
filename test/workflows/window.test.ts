import { setImmediate as tick } from 'node:timers/promises';
import { inWindow } from '../../workflows/window';

const scope = { consideredCancelled: false };
jest.mock('@temporalio/workflow', () => ({
  ...jest.requireActual('@temporalio/workflow'),
  CancellationScope: { current: () => scope },
}));

const items = Array.from({ length: 10 }, (_, index) => index);

it('keeps its width when items fail, and gives the first reason', async () => {
  const widths: number[] = [];
  let underWay = 0;
  const reason = await inWindow(items, 3, async (item) => {
    widths.push(++underWay);
    await tick();
    underWay -= 1;
    if (item < 4) throw new Error('A child failed.', { cause: new Error(`Item ${item} broke.`) });
  });
  expect(widths).toEqual([1, 2, 3, 3, 3, 3, 3, 3, 3, 3]);
  expect(reason).toBe('Item 0 broke.');
});

it('starts nothing once cancelled, and waits for what it has started', async () => {
  const ended: number[] = [];
  const working = inWindow(items, 2, (item) => tick().then(() => ended.push(item)));
  scope.consideredCancelled = true;
  await expect(working).rejects.toThrow('Cancelled');
  expect(ended).toEqual([0, 1]);
});
