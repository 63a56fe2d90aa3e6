import { PAIRS, runLarge } from '../large/campaign';
import { secondsOf, type Figure, type Measure } from '../measure';

const READERS = [['status'], ['export', '--format', 'jsonl'], ['export', '--format', 'csv'], ['report']];

/** The paper's five-round campaign, and then the commands that read its results. */
export const measure: Measure = async (bench) => {
  await using workspace = bench.workspace();
  const { id, seconds, figures } = await runLarge(bench, workspace, bench.scaled(PAIRS));
  const readers: Figure[] = [];
  for (const args of READERS) {
    readers.push({
      name: `\`${args.join(' ')}\``,
      value: await secondsOf(() => workspace.skillfit(...args, id)),
      unit: 's',
    });
  }
  return [{ name: 'The whole campaign', value: seconds / 60, unit: 'min', atMost: 10 }, ...figures, ...readers];
};
