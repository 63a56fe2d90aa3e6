import { prompt } from '../../config/prompts';
import type { Hash, Spend } from '../../config/records/format';
import { ask, whyUnanswered, type Question } from '../asking/ask';
import { clip } from '../asking/clip';
import { fenced } from '../asking/quote';
import type { Reading, Said } from '../asking/said';
import { each } from '../each';
import type { Model } from '../models/model';
import { totalSpend } from '../models/spend';
import { openBundle, showBundle } from '../rewriting/shown';
import type { Blobs } from '../store/blobs';
import type { DraftFolder } from './folder';
import { gist, parseIdeas, parseTask, TASK_FORM, type DraftedTask } from './task';

/** Outlines that may be asked for in one run, to make up for ideas that came to nothing. */
const OUTLINES = 4;
const MAX_REFERENCE_CHARS = 40_000;

export interface Drafting {
  blobs: Blobs;
  model: Model;
  skill: Hash;
  folder: DraftFolder;
  /** How many drafted tasks the folder is to hold in all. */
  count: number;
  tell(news: string): void;
}

/** Has a model outline different jobs, then write each as a task, which is saved as soon as it has come. */
export async function draft(job: Drafting, signal: AbortSignal): Promise<Spend> {
  const { blobs, model, folder, count } = job;
  const bundle = await openBundle(blobs, job.skill);
  const { shown } = await showBundle(blobs, bundle, { linked: true });
  const texts = shown.map(({ path, text }) => `## ${path}\n${fenced(text)}`);
  const reference = texts.splice(bundle.documents.length).join('\n\n');
  const spent: Spend[] = [];

  async function answer<T>(
    request: string,
    question: Pick<Question<T>, 'system' | 'answerTokens' | 'read'>,
  ): Promise<T | undefined> {
    const { result, replies } = await ask(
      model,
      {
        ...question,
        prompt: (chars) => ['# The skill', ...texts, clip(reference, chars), request].filter(Boolean).join('\n\n'),
        materialChars: { least: 0, most: MAX_REFERENCE_CHARS },
        tries: 3,
      },
      signal,
    );
    spent.push(...replies.map(({ spend }) => spend));
    if ('value' in result) return result.value;
    job.tell(`The model ${whyUnanswered(result)}`);
    return undefined;
  }

  const tried: string[] = [];
  function outline(wanted: number): Promise<string[] | undefined> {
    const known = [...new Set([...folder.tasks.map(({ idea }) => idea), ...tried])];
    const request = [
      ...(known.length > 0 ? ['# Jobs that are taken', known.map((idea) => `- ${clip(idea, 200)}`).join('\n')] : []),
      '# Your reply',
      `List ${wanted} new jobs. Give each in one sentence, on a line of its own that starts with "- ". Write nothing else.`,
    ].join('\n\n');
    const read = (said: Said): Reading<string[]> => parseIdeas(said, known);
    return answer(request, { system: prompt('draft-outline'), answerTokens: 50 * wanted, read });
  }

  async function write(idea: string): Promise<void> {
    const isNew = ({ instruction }: DraftedTask): boolean =>
      !folder.tasks.some((other) => gist(other.instruction) === gist(instruction));
    const read = (said: Said): Reading<DraftedTask> => {
      const task = parseTask(said);
      return 'value' in task && !isNew(task.value) ? { problem: 'That task exists already. Write another.' } : task;
    };
    tried.push(idea);
    const request = ['# The job to write a test for', idea, '# Your reply', TASK_FORM].join('\n\n');
    const task = await answer(request, { system: prompt('draft-task'), answerTokens: 2000, read });
    if (task && isNew(task)) job.tell(`Wrote ${await folder.add(idea, task, model.spec.model)}`);
  }

  let ideas: string[] | undefined = await folder.outline();
  for (let round = 0; round < OUTLINES && folder.tasks.length < count; round++) {
    const [before, wanted] = [folder.tasks.length, count - folder.tasks.length];
    if (ideas.length === 0) ideas = await outline(wanted);
    if (!ideas) break;
    await folder.keepOutline(ideas);
    await each(ideas.splice(0, wanted), model.spec.concurrency, write);
    // A model that wrote none of several tasks will not write the next ones either.
    if (folder.tasks.length === before && wanted > 2) break;
  }
  await folder.keepOutline([]);
  return totalSpend(spent);
}
