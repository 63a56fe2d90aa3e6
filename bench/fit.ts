/** How often `fit` claims a gain, and how well its race chooses, with coins for executors. */
import { scenarios, simulateFits } from '../test/support/fit-simulation';

async function main(runs: number): Promise<void> {
  const rows: Record<string, object> = {};
  for (const [name, effects] of Object.entries(scenarios)) {
    const { claimed, raceGain, equalGain } = await simulateFits(effects, runs);
    const points = (share: number): number => Number((100 * share).toFixed(1));
    rows[name] = {
      'claimed, %': points(claimed),
      "race's choice, points": points(raceGain),
      'equal shares, points': points(equalGain),
    };
  }
  console.log(`${runs} simulated runs each, on 20 tasks:`);
  console.table(rows);
}

void main(Number(process.argv[2] ?? 1000));
