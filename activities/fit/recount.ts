import { countCells } from '../planning/cells';
import type { Running } from '../running';
import { mostRollouts } from './budget';

/** `fit` plans for the most that it could need. Once it has chosen, the campaign's totals can be what will really run. */
export async function recount(running: Running): Promise<void> {
  const { records, plan } = running;
  const cells = countCells(plan, await running.runnablePairs());
  const add = (arm: string, count: number): void => void (cells[arm] = (cells[arm] ?? 0) + count);
  const rollouts = (await records.rollouts()).records;
  for (const experiment of plan.campaign.experiments.filter((each) => each.kind === 'fit')) {
    const { name, arm, trials } = experiment;
    const choice = await records.choices.get(name);
    if (!choice) continue;
    const { practice = [], heldOut = [] } = plan.splits[name] ?? {};
    for (const [each, most] of Object.entries(mostRollouts(experiment, practice.length, heldOut.length)))
      add(each, -most);
    for (const { cell } of rollouts) if (cell.experiment === name && cell.phase !== 'held-out') add(cell.arm, 1);
    const tested = choice.winner === null ? 0 : trials * (await running.half(name, 'heldOut')).length;
    for (const each of [arm, 'baseline', 'no-skill']) add(each, tested);
  }
  await records.state.put({ ...(await records.state.require()), cells });
}
