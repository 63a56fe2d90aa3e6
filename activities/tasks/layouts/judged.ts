import { join } from 'node:path';
import { InputError } from '../../../config/faults';
import { FORMAT } from '../../../config/records/format';
import type { Rubric, Task, TreeEntry } from '../../../config/records/task';
import { addBundle, documentEntries } from '../../skills/bundle';
import type { Blobs } from '../../store/blobs';
import { readText } from '../text';
import type { LoadContext } from './layout';

export const MAX_RUBRIC_ITEMS = 200;

const DEFAULT_DOCKERFILE = join(__dirname, '../default-image/Dockerfile');

/** A Dockerfile is built alone: the folder that it lies in may hold rubrics and keys. */
export async function rubricImage(
  blobs: Blobs,
  image: string | undefined,
  dockerfile: string | undefined,
): Promise<LoadContext['rubricImage']> {
  if (image !== undefined && dockerfile !== undefined) {
    throw new InputError('Rubric tasks run in an image or in what a dockerfile builds. Name only one of them.');
  }
  if (image !== undefined) return { image, context: null };
  const content = Buffer.from(await readText(dockerfile ?? DEFAULT_DOCKERFILE));
  const blob = await blobs.add(content);
  const entry = { type: 'file', path: 'Dockerfile', executable: false, size: content.length, blob } as const;
  return { image: null, context: await blobs.addTree([entry]) };
}

/** A judge answers item by item, by name, so each name has to be there once. */
function withDistinctNames({ context, items }: Rubric): Rubric {
  if (items.length > MAX_RUBRIC_ITEMS) {
    throw new InputError(`The rubric has more than the limit of ${MAX_RUBRIC_ITEMS} items.`);
  }
  const taken = new Set<string>();
  const distinct = items.map((item) => {
    let name = item.name;
    for (let count = 2; taken.has(name.toLowerCase()); count++) name = `${item.name} (${count})`;
    taken.add(name.toLowerCase());
    return { ...item, name };
  });
  return { context, items: distinct };
}

export interface JudgedParts {
  instruction: string;
  rubric: Rubric;
  inputs: TreeEntry[];
  skills: TreeEntry[];
}

/** A task with no environment of its own, which a model judges. */
export async function loadJudged(parts: JudgedParts, context: LoadContext): Promise<Task> {
  const { blobs } = context;
  if (parts.instruction.trim() === '') throw new InputError("The task's instruction is empty.");
  const shared = documentEntries(parts.skills).length === 0 ? await context.suiteSkills?.() : undefined;
  return {
    format: FORMAT,
    instruction: parts.instruction.trim(),
    skill: await addBundle(blobs, shared ?? parts.skills),
    inputs: parts.inputs.length > 0 ? await blobs.addTree(parts.inputs) : null,
    environment: {
      ...context.rubricImage,
      buildSeconds: 1800,
      workdir: '/workspace',
      variables: {},
      cpus: null,
      memoryMb: null,
      network: 'public',
      healthcheck: null,
      host: { mounts: [], network: false, privileged: false },
    },
    agent: { seconds: 1800, user: null },
    scoring: { kind: 'rubric', rubric: withDistinctNames(parts.rubric) },
    solution: null,
  };
}
