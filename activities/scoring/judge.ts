import { prompt } from '../../config/prompts';
import type { Spend } from '../../config/records/format';
import type { Verdict, Work } from '../../config/records/rollout';
import type { Rubric, Task } from '../../config/records/task';
import type { Trajectory } from '../../config/records/trajectory';
import { sum } from '../analysis/numbers';
import { ask, whyUnanswered } from '../asking/ask';
import { clip, headed, together, type Elastic } from '../asking/clip';
import { fenced, quotedWithin } from '../asking/quote';
import type { Model } from '../models/model';
import { totalSpend } from '../models/spend';
import { digest } from '../rewriting/digest';
import { blind } from './blind';
import { parseMarks, type Mark } from './marks';

export const JUDGE_TRIES = 3;
/** A judge that cannot be shown the `least` gives no score: a low one would be the window's doing. */
export const JUDGED_CHARS = { least: 4000, most: 160_000 };
/** Where not everything fits, the steps and the last reply get this part of the room, and the files the rest. */
const ASIDE = 1 / 3;
const TOKENS_PER_ITEM = 80;

export interface JudgeInput {
  model: Model;
  task: Task;
  trajectory: Trajectory;
  work: Work;
}

const agents =
  (text: string): Elastic =>
  (maxChars) =>
    quotedWithin((chars) => clip(text, chars), maxChars);

function material({ task, trajectory, work: all }: JudgeInput): Elastic {
  const { steps, lastReply, work } = blind(task.instruction, trajectory, all);
  const names = work.map(({ path }) => JSON.stringify(path));
  const files = [
    headed('# The files that the agent made or changed', agents(names.join('\n') || '(none)')),
    ...work.map(({ text }, at) =>
      headed(`## File\n${agents(names[at] ?? '')(500)}\nIts content:`, agents(text.trim() ? text : '(empty)')),
    ),
  ];
  const did = headed("# The agent's steps", (maxChars) =>
    quotedWithin((chars) => digest({ steps, reason: trajectory.reason }, chars), maxChars),
  );
  const said = headed("# The agent's last reply", agents(lastReply || '(none)'));
  return (maxChars) => {
    const spare = maxChars - together(files, maxChars).length;
    const aside = together([did, said], Math.max(spare, Math.floor(maxChars * ASIDE)));
    return `${together(files, maxChars - aside.length)}\n\n${aside}`;
  };
}

function rubricSection({ context, items }: Rubric): string {
  return [
    '# The rubric',
    ...(context ? [context] : []),
    ...items.map(
      ({ name, description, maxScore }, at) => `ITEM ${at + 1} (0 to ${maxScore} points): ${name}\n${description}`,
    ),
    '# Your reply',
    'Fill in this form, and write nothing else. After "Reason:" say in one sentence what the work shows. After "Points:" put one number.',
    ...items.map(({ maxScore }, at) => `ITEM ${at + 1}\nReason: <one sentence>\nPoints: <0 to ${maxScore}>`),
    // With no worked example: a small model would copy its points.
    'Now mark the work. Start your reply with the line "ITEM 1".',
  ].join('\n\n');
}

function verdictOf({ items }: Rubric, marks: Mark[]): Verdict {
  return {
    score: sum(marks.map(({ points }) => points)) / sum(items.map(({ maxScore }) => maxScore)),
    problem: null,
    output: '',
    checks: items.map(({ name, maxScore }, at) => ({
      name,
      status: marks[at]?.points === maxScore ? 'passed' : 'failed',
      message: `${marks[at]?.points} of ${maxScore} points. ${clip(marks[at]?.reason ?? '', 1000)}`.trim(),
    })),
  };
}

/** Scores a rubric task. Whatever keeps the judge from a valid verdict gives a null score; outages are thrown. */
export async function judge(input: JudgeInput, signal: AbortSignal): Promise<{ verdict: Verdict; spend: Spend }> {
  const { scoring, instruction } = input.task;
  if (scoring.kind !== 'rubric') throw new Error('Only a task with a rubric can be judged.');
  const { rubric } = scoring;
  const shown = material(input);
  const { result, replies } = await ask(
    input.model,
    {
      system: prompt('judge'),
      prompt: (chars) => ['# The task', fenced(instruction), shown(chars), rubricSection(rubric)].join('\n\n'),
      materialChars: JUDGED_CHARS,
      answerTokens: TOKENS_PER_ITEM * rubric.items.length,
      read: (said) => parseMarks(said, rubric.items),
      tries: JUDGE_TRIES,
    },
    signal,
  );
  const verdict =
    'value' in result
      ? verdictOf(rubric, result.value)
      : { score: null, problem: `The judge ${whyUnanswered(result)}`, output: '', checks: [] };
  return { verdict, spend: totalSpend(replies.map(({ spend }) => spend)) };
}
