import { readScreening } from '../activities/selection/screening';
import { selectPairs, type Tiers } from '../activities/selection/select';
import { suitePairs } from '../activities/selection/suite-pairs';
import { assignTiers } from '../activities/selection/tiers';
import { isBenchmarkName } from '../activities/tasks/fetched';
import { locateTasks } from '../activities/tasks/sources';
import { readEnvironment } from '../config/environment';
import { InputError } from '../config/faults';
import { printJson, say } from './output';

export type SelectFlags = Partial<Tiers> & { tasks?: string[] };

export async function select(source: string, { tasks, ...named }: SelectFlags): Promise<void> {
  const environment = readEnvironment();
  const screening = await readScreening(source, environment);
  const executors = [...new Set(screening.scores.map(({ executor }) => executor))];
  const tiers = assignTiers(named, screening.tiers, executors);
  const { kept, dropped, undecided } = selectPairs(screening.scores, tiers);
  const located = await locateTasks(tasks ?? screening.sources, environment).catch((error: unknown) => {
    if (tasks || !(error instanceof InputError)) throw error;
    throw new InputError(`${error.message}\nIf the campaign's tasks have moved, say where they are with --tasks.`);
  });
  const pairs = suitePairs(kept, located, environment);
  printJson({ schema_version: 1, tiers, pairs });

  for (const problem of screening.damaged) say(problem);
  for (const { benchmark, task, missing } of undecided)
    say(`Undecided: ${benchmark}/${task} lacks a score of ${missing.join(', ')}.`);
  const unused = executors.filter((model) => !Object.values(tiers).flat().includes(model));
  if (unused.length > 0) say(`In no tier, so not counted: ${unused.join(', ')}.`);
  const lost = pairs.filter(({ benchmark, path }) => !path && !isBenchmarkName(benchmark));
  if (lost.length > 0)
    say(`${lost.length} of the kept pairs have no path. Add --tasks with their folder, or save the suite beside them.`);
  say(
    `Kept ${kept.length} of ${kept.length + dropped.length + undecided.length} pairs; ${undecided.length} undecided.`,
  );
  if (undecided.length > 0 || screening.damaged.length > 0) process.exitCode = 1;
}
