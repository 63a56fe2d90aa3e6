import { PAIRS, runLarge } from '../large/campaign';
import type { Measure } from '../measure';

/** The first ten minutes of a campaign ten times the paper's. Its rate and memory are to be those of `paper`. */
export const measure: Measure = async (bench) => {
  await using workspace = bench.workspace();
  return (await runLarge(bench, workspace, bench.scaled(10 * PAIRS), bench.scaled(600, 30))).figures;
};
