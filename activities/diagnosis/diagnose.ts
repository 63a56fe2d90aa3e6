import { prompt } from '../../config/prompts';
import type { Diagnosis, RolloutBody } from '../../config/records/rollout';
import type { Task } from '../../config/records/task';
import { ask, saidIn, whyUnanswered } from '../asking/ask';
import { fenced, quotedWithin } from '../asking/quote';
import type { Reading, Said } from '../asking/said';
import type { Model } from '../models/model';
import { totalSpend } from '../models/spend';
import { evidenceOf, MAX_EVIDENCE_CHARS } from '../rewriting/evidence';
import { findQuote, parseLabel, type Label } from './label';

export const DIAGNOSER_TRIES = 3;

const FORM = `# Your reply

Fill in these four lines, and write nothing else.

Why: <what went wrong first, in one or two sentences>
Mode: <EXE, CTX, IF or REF>
Step: <the number of the step that shows it>
Quote: <the line of the skill that states the broken requirement, or NONE>`;

export interface DiagnoseInput {
  model: Model;
  task: Task;
  /** The text of every `SKILL.md` that the rollout had. */
  skills: string[];
  body: RolloutBody;
  score: number | null;
}

/** Labels a failed rollout. The diagnoser is shown what a rewriter would be, and so no hidden material. */
export async function diagnose(
  { model, task, skills, body, score }: DiagnoseInput,
  signal: AbortSignal,
): Promise<Pick<Diagnosis, 'mode' | 'step' | 'quote' | 'explanation' | 'spend'>> {
  const steps = body.trajectory.steps.length;
  function read(said: Said): Reading<Label> {
    const label = parseLabel(said, steps);
    if ('problem' in label || label.value.quote === null) return label;
    const quote = findQuote(label.value.quote, skills);
    if (quote === null) return { problem: 'The quote is not in the skill. Copy one line exactly, or write NONE.' };
    return { value: { ...label.value, quote } };
  }
  const attempt = (maxChars: number): string => quotedWithin((chars) => evidenceOf({ score, body }, chars), maxChars);
  const given = ['# The task', fenced(task.instruction), '# The skill', ...skills.map(fenced), '# The attempt'];
  const { result, replies } = await ask(
    model,
    {
      system: prompt('diagnose'),
      prompt: (chars) => [...given, attempt(chars), FORM].join('\n\n'),
      materialChars: { least: 2000, most: MAX_EVIDENCE_CHARS },
      answerTokens: 200,
      read,
      tries: DIAGNOSER_TRIES,
    },
    signal,
  );
  const spend = totalSpend(replies.map((reply) => reply.spend));
  if ('value' in result) return { ...result.value, spend };

  // A label whose quote alone failed still stands, and counts as one that the skill did not state.
  const label = replies.map((reply) => parseLabel(saidIn(reply), steps)).findLast((reading) => 'value' in reading);
  if (!label)
    return { mode: null, step: null, quote: null, explanation: `The diagnoser ${whyUnanswered(result)}`, spend };
  const explanation = `${label.value.explanation} (It quoted a line that is not in the skill.)`;
  return { ...label.value, quote: null, explanation, spend };
}
