import { z } from 'zod';
import { format, hash } from './format';

/** Paths are relative, with `/`. A link's target stays inside the tree. */
export const treeEntry = z.discriminatedUnion('type', [
  z.object({ type: z.literal('file'), path: z.string(), executable: z.boolean(), size: z.int(), blob: hash }),
  z.object({ type: z.literal('link'), path: z.string(), target: z.string() }),
  z.object({ type: z.literal('folder'), path: z.string() }),
]);
export type TreeEntry = z.infer<typeof treeEntry>;
export type TreeFile = Extract<TreeEntry, { type: 'file' }>;

/** A folder's content, sorted by path and stored as a blob. Only empty folders need an entry. */
export const tree = z.object({ format, entries: z.array(treeEntry) });

/** A whole value `${NAME}` or `${NAME:-x}` asks for a host variable, and is resolved only when a container starts. */
const variables = z.record(z.string(), z.string());

export const rubric = z.object({
  context: z.string().nullable(),
  items: z.array(z.object({ name: z.string(), description: z.string(), maxScore: z.number() })),
});
export type Rubric = z.infer<typeof rubric>;

/** What every layout loads into, stored as a blob. Each `hash` here names a tree. */
export const task = z.object({
  format,
  instruction: z.string(),
  /** The task's own bundle, with paths such as `xlsx/SKILL.md`. An image may hold copies of it. */
  skill: hash.nullable(),
  /** Goes to `inputs/` under the working folder. */
  inputs: hash.nullable(),
  environment: z.object({
    /** A ready image. Without one, the `Dockerfile` in `context` is built. */
    image: z.string().nullable(),
    /** The whole `environment/` folder. Its `.dockerignore` has not been applied. */
    context: hash.nullable(),
    buildSeconds: z.number(),
    workdir: z.string().nullable(),
    variables,
    cpus: z.number().nullable(),
    memoryMb: z.number().nullable(),
    network: z.enum(['public', 'none']),
    healthcheck: z
      .object({
        command: z.string(),
        intervalSeconds: z.number(),
        timeoutSeconds: z.number(),
        startSeconds: z.number(),
        retries: z.int(),
      })
      .nullable(),
    /** What the task's compose file asks of the host. None of it is given unless the campaign names it. */
    host: z.object({
      mounts: z.array(z.object({ source: z.string(), target: z.string(), readOnly: z.boolean() })),
      network: z.boolean(),
      privileged: z.boolean(),
    }),
  }),
  agent: z.object({ seconds: z.number(), user: z.string().nullable() }),
  scoring: z.discriminatedUnion('kind', [
    z.object({
      kind: z.literal('verifier'),
      /** Holds `test.sh`. */
      files: hash,
      /** `/tests` or `/verifier`. */
      folder: z.string(),
      seconds: z.number(),
      user: z.string().nullable(),
      variables,
    }),
    z.object({ kind: z.literal('rubric'), rubric }),
  ]),
  /** `files` holds `solve.sh`; `folder` is `/solution` or `/oracle`. */
  solution: z.object({ files: hash, folder: z.string(), variables }).nullable(),
});
export type Task = z.infer<typeof task>;

/** One task with its skills, by name. */
export const pair = z.object({
  benchmark: z.string(),
  task: z.string(),
  /** The blob that holds the `Task`. */
  snapshot: hash,
  /** The original bundle: the task's own, unless the campaign names a skill. */
  skill: hash.nullable(),
  scoring: z.enum(['verifier', 'rubric']),
});
export type Pair = z.infer<typeof pair>;

export const leftOut = z.object({ benchmark: z.string(), task: z.string(), reason: z.string() });
export type LeftOut = z.infer<typeof leftOut>;

/** What running a task with no model showed. Only a pass is stored. */
export const taskCheck = z.object({
  format,
  /** Why the task cannot be run, or null for a pass. */
  problem: z.string().nullable(),
  /** Null for a rubric task, or where there was no valid verdict. */
  untouched: z.number().nullable(),
  /** Null with no reference solution, too. */
  solved: z.number().nullable(),
  /** Whether the verifier wrote a test report on the untouched container. */
  reports: z.boolean(),
  /** Whether it failed to install a system package even so, and therefore does without. */
  withoutPackages: z.boolean(),
});
export type TaskCheck = z.infer<typeof taskCheck>;
