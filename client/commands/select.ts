import type { Tiers } from '../../activities/selection/select';
import { readEnvironment } from '../../config/environment';
import { InputError } from '../../config/faults';
import { command, listFlag, type Register } from '../command';
import { printJson, say } from '../output';

async function select(source: string, { tasks, ...named }: Partial<Tiers> & { tasks?: string[] }): Promise<void> {
  const { readScreening } = await import('../../activities/selection/screening');
  const { selectPairs } = await import('../../activities/selection/select');
  const { suitePairs } = await import('../../activities/selection/suite-pairs');
  const { assignTiers } = await import('../../activities/selection/tiers');
  const { isBenchmarkName } = await import('../../activities/tasks/fetched');
  const { locateTasks } = await import('../../activities/tasks/sources');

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

export const register: Register = (program) => {
  command(
    program,
    'select <id-or-scores.csv>',
    'Print the suite of skill-sensitive pairs, from an evaluate campaign or a scores file.',
    'skillfit select screening --frontier a,b --moderate c --weak d,e > suite.json',
  )
    .option('--frontier <models>', "the frontier tier (default: by each model's `tier`)", listFlag)
    .option('--moderate <models>', 'the moderate tier', listFlag)
    .option('--weak <models>', 'the weak tier', listFlag)
    .option('--tasks <sources...>', "where the tasks are (default: the campaign's)")
    .option('--json', 'changes nothing: a suite is JSON')
    .action(select);
};
