import type { Rollout } from '../../config/records/rollout';
import { compare, difference, pairUp, scoredOnBothSides, taskMeans, type Comparison, type Paired } from './comparison';
import { onSide, type Design, type Question } from './design';
import { groupsOf, taskKey } from './groups';
import { holm, ONE_SIDED, signTest, type Signs } from './interval';
import { mean, variance } from './numbers';
import { needed, type Needed } from './power';
import { comparedAs, counted, gainText, neededText, pText, sidePhrase, whole, type Direction } from './wording';

/** The answer to one question, in the last round. */
export interface Finding extends Question, Comparison {
  /** Null for all executors together. */
  executor: string | null;
  round: number;
  direction: Direction;
  sentence: string;
  /** What a reader should know beside it, in sentences. The fields below give the same as figures. */
  notes: string[];
  /** What the verdict rests on: the interval's own p for the main question, Holm's for the others. */
  p: number | null;
  /** Cells that are planned and have no sound record. */
  missing: number;
  needed: Needed | null;
  /** Across executors, where there are several. */
  signs: Signs | null;
  /** The same comparison without the pairs on which any arm's skill carries a seen token. Null if none does. */
  withoutSeen: (Comparison & { dropped: number }) | null;
}

export interface Setting {
  executors: string[];
  /** How many are planned. */
  tasks: number;
  repeats: number;
  running: boolean;
}

type Measured = Omit<Finding, 'direction' | 'sentence' | 'notes' | 'p'>;

/**
 * The main question is tested alone. All the others form one family under Holm's correction, so that asking many of
 * them does not raise the chance of a false "better" among them.
 */
export function findings(design: Design, rollouts: Rollout[], setting: Setting): [Finding, ...Finding[]] {
  const round = design.rounds.at(-1)!;
  const last = rollouts.filter(({ cell }) => cell.round === round);
  const questions = [...design.gains, ...design.gaps].map((question) => ({
    question,
    cells: pairUp(onSide(last, question.side), onSide(last, question.against)),
  }));
  const scopes = [null, ...(setting.executors.length > 1 ? setting.executors : [])];
  const [main, ...further] = scopes.flatMap((executor) => {
    const carriers = last.filter(
      ({ cell, revision }) => revision?.seenTokens && (executor ?? cell.executor) === cell.executor,
    );
    const seen = new Set(carriers.map(({ cell }) => taskKey(cell)));
    return questions.map(({ question, cells }): Measured => {
      const own = executor === null ? cells : cells.filter((cell) => cell.executor === executor);
      return {
        ...question,
        executor,
        round,
        ...measure(own, seen, executor === null ? setting.executors : [executor], setting),
      };
    });
  });
  const adjusted = holm(further.map(({ estimate }) => estimate?.p ?? 1));
  return [
    conclude(main!, main!.estimate?.p ?? 1, design, setting),
    ...further.map((measured, index) => conclude(measured, adjusted[index]!, design, setting)),
  ];
}

function measure(
  cells: Paired[],
  seen: Set<string>,
  executors: string[],
  { tasks, repeats }: Setting,
): Omit<Measured, keyof Question | 'executor' | 'round'> {
  const comparison = compare(cells);
  const ended = cells.flatMap(({ score, reference }) => [score, reference]).filter((score) => score !== undefined);
  const gains = groupsOf(cells, ({ executor }) => [executor]).flatMap((own) => compare(own).estimate?.gain ?? []);
  const clean = compare(cells.filter(({ task }) => !seen.has(task)));
  return {
    ...comparison,
    missing: Math.max(0, 2 * tasks * repeats * executors.length - ended.length),
    needed: comparison.estimate && neededFor(cells, repeats),
    signs: gains.length > 1 ? signTest(gains) : null,
    withoutSeen: clean.tasks < comparison.tasks ? { ...clean, dropped: comparison.tasks - clean.tasks } : null,
  };
}

function neededFor(cells: Paired[], repeats: number): Needed {
  const differences = taskMeans(cells).map(difference);
  const tasks = differences.length;
  const scored = scoredOnBothSides(cells);
  // A few tasks may agree by chance, and would promise too much. So the spread of a tossed coin counts as one task's.
  const coin = (0.5 * tasks) / scored.length;
  const spread = ((tasks > 1 ? (tasks - 1) * variance(differences) : 0) + coin) / tasks;
  const reruns = groupsOf(scored, ({ task, executor }) => [task, executor]).filter((own) => own.length > 1);
  // With no repeats, noise cannot be told from real differences between tasks. All of it may be noise.
  const noise =
    reruns.length > 0 ? (mean(reruns.map((own) => variance(own.map(difference)))) * tasks) / scored.length : spread;
  return needed({ gain: mean(differences), tasks, repeats, spread, noise: Math.min(noise, spread) });
}

function conclude(measured: Measured, p: number, { rounds }: Design, setting: Setting): Finding {
  const { side, against, executor, round, estimate, tasks, missing } = measured;
  const executors = executor === null ? setting.executors : [executor];
  const who = executors.length > 1 ? `Across ${executors.length} executors` : `For ${executors[0]}`;
  const subject = `${who}, ${sidePhrase(side)}${rounds.length > 1 ? ` for ${round} rounds` : ''}`;
  const unfinished = setting.running && missing > 0;
  if (!estimate || unfinished) {
    const why = unfinished ? `${counted(missing, 'cell')} still to run` : 'no task was scored on both sides';
    const soFar = estimate ? ` So far: ${gainText(estimate)} on ${counted(tasks, 'task')}.` : '';
    const sentence = `${subject} has no verdict against ${sidePhrase(against)}: ${why}.${soFar}`;
    return { ...measured, direction: 'pending', sentence, notes: notesOn(measured, false), p: null, needed: null };
  }
  const direction = p >= 2 * ONE_SIDED ? 'undecided' : estimate.gain > 0 ? 'better' : 'worse';
  const need = direction === 'undecided' ? measured.needed : null;
  const notes = notesOn(measured, true);
  if (need && estimate.p < 2 * ONE_SIDED) {
    notes.unshift(
      `Its interval excludes zero, but that may be chance among this many comparisons (corrected ${pText(p)}).`,
    );
  } else if (need) {
    notes.unshift(neededText(need, { tasks, repeats: setting.repeats }, 'repeat'));
  }
  const sentence = `${subject} ${comparedAs(direction)} ${sidePhrase(against)}: ${gainText(estimate)} on ${counted(tasks, 'task')}.`;
  return { ...measured, direction, sentence, notes, p, needed: need };
}

function notesOn({ unscored, missing, signs, withoutSeen, side, against }: Measured, ended: boolean): string[] {
  const notes: string[] = [];
  if (signs && ended) {
    const executors = signs.up + signs.down + signs.tied;
    notes.push(
      `It was ahead for ${signs.up} of ${executors} executors and behind for ${signs.down} (sign test, ${pText(signs.p)}).`,
    );
  }
  if (withoutSeen) {
    const rest = withoutSeen.estimate ? gainText(withoutSeen.estimate) : 'no pair is left';
    notes.push(`Without the ${counted(withoutSeen.dropped, 'pair')} on which a skill carries a seen token: ${rest}.`);
  }
  if (unscored.arm + unscored.reference > 0) {
    notes.push(
      `Unscored, and left out with their partners: ${counted(unscored.arm, 'cell')} under ${side.arm}, ${whole(unscored.reference)} under ${against.arm}.`,
    );
  }
  if (ended && missing > 0) notes.push(`No record, or a damaged one: ${counted(missing, 'planned cell')}.`);
  return notes;
}
