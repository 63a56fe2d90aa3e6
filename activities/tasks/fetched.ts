import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../config/environment';
import type { paperArms } from '../../config/experiment';
import { InputError } from '../../config/faults';
import { readText } from './text';

/** A git repository at a commit or, with `sha256`, a zip archive. */
export interface Pin {
  url: string;
  revision: string;
  sha256?: string;
  /** The folders that hold its tasks. */
  tasks: string[];
}

const TESSL_REVISION = '5db85e25253204f78497c6e2832a96ed51ed912e';

/** The sources, at the revisions that the paper used. */
export const pins = {
  skillsbench: {
    url: 'https://github.com/benchflow-ai/skillsbench.git',
    revision: '312d07e15e5398f6eda32ee1bb86e492ab18edd1',
    tasks: ['tasks', 'tasks-extra'],
  },
  docops: {
    url: 'https://github.com/icip-cas/DocOps.git',
    revision: 'ccf7a751bc5c8a69c1cdd0400125d53455b33be3',
    tasks: ['tasks'],
  },
  tessl: {
    url: `https://huggingface.co/datasets/tesslio/task-evals-for-skills/resolve/${TESSL_REVISION}/tasks.zip`,
    revision: TESSL_REVISION,
    sha256: 'c881a0bad7ad9b613a033cc672e65eef9cba6cc3eacacce7545202cbb7552168',
    tasks: ['tasks'],
  },
  paper: {
    url: 'https://github.com/zhihaoyang30/skill-adaptation-code.git',
    revision: '58e7dac4c92dcf34d78066d7edd7e883c36a7013',
    tasks: [],
  },
} satisfies Record<string, Pin>;
export type SourceName = keyof typeof pins;

export const benchmarkNames = ['skillsbench', 'docops', 'tessl'] as const;
export type BenchmarkName = (typeof benchmarkNames)[number];

/** The authors' suites, by their path in the source `paper`. */
export const paperSuites: ReadonlyMap<string, string> = new Map([
  ['paper-103', 'data/selected.json'],
  ['paper-607', 'data/screening.json'],
]);

/** The names that `tasks:` takes in place of a path. */
export const fetchedNames: readonly string[] = [...benchmarkNames, ...paperSuites.keys()];

const PROMPTS: Record<(typeof paperArms)[number], string> = {
  'paper-meta': 'prompts/meta_skill.md',
  'paper-no-meta': 'prompts/no_meta_baseline.md',
  'paper-one-sentence': 'prompts/one_sentence_rewrite.md',
};

export function isBenchmarkName(name: string): name is BenchmarkName {
  return benchmarkNames.includes(name as BenchmarkName);
}

/** The folder ends in the source's name, so that a task named by its path there keeps its benchmark. */
export function fetchedFolder({ cache }: Environment, name: SourceName): string {
  return join(cache, 'sources', pins[name].revision, name);
}

/** The folder of a source, which `user` needs. */
export function requireFetched(environment: Environment, name: SourceName, user: string): string {
  const folder = fetchedFolder(environment, name);
  if (existsSync(folder)) return folder;
  const subject = user === name ? name : `${user} needs ${name}, which`;
  throw new InputError(`${subject} has not been fetched. Run \`skillfit fetch ${name}\`.`);
}

/** The authors' own system prompt for one of `paperArms`. */
export async function paperPrompt(environment: Environment, arm: string): Promise<string> {
  if (!Object.hasOwn(PROMPTS, arm)) {
    throw new InputError(`${arm} is none of the paper's arms: ${Object.keys(PROMPTS).join(', ')}.`);
  }
  return readText(join(requireFetched(environment, 'paper', `The arm ${arm}`), PROMPTS[arm as keyof typeof PROMPTS]));
}
