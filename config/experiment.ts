import { z } from 'zod';

/** Names that become part of workflow ids and store keys. */
export const plainName = z
  .string()
  .max(80)
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{N}._-]*$/u,
    'may hold letters, digits, ".", "_" and "-", and starts with a letter or digit',
  );

/** Arms whose system prompt ships with skillfit. */
export const builtinArms = ['meta', 'no-meta', 'one-sentence'] as const;
/** The same arms in the authors' own words, after `skillfit fetch paper`. */
export const paperArms = ['paper-meta', 'paper-no-meta', 'paper-one-sentence'] as const;
/** Arms that no rewriter touches. */
export const fixedArms = ['no-skill', 'baseline'] as const;

const names = z
  .array(z.string().min(1))
  .min(1)
  .max(64)
  .refine((list) => new Set(list).size === list.length, 'names one entry twice');

const common = <Kind extends string>(kind: Kind): { kind: z.ZodLiteral<Kind>; name: z.ZodDefault<z.ZodString> } => ({
  kind: z.literal(kind),
  name: plainName.default(kind),
});

const rewriter = z.string().default('self').describe('A model, or `self` for the executor.');
const rounds = z.int().min(1).max(100);

export const experiment = z.discriminatedUnion('kind', [
  z.strictObject({ ...common('evaluate'), executors: names }),
  z.strictObject({
    ...common('adapt'),
    executors: names,
    rewriters: names.default(['self']),
    arms: names.default(['meta']),
  }),
  z.strictObject({
    ...common('evolve'),
    executors: names,
    rewriter,
    arms: names.default(['meta', 'no-meta']),
    rounds: rounds.default(5),
    evidence: z.boolean().default(true).describe('Whether the rewriter is shown the last rollout.'),
  }),
  z.strictObject({
    ...common('fit'),
    executor: z.string(),
    rewriter,
    arm: z.string().default('meta'),
    rounds: rounds.default(4).describe('The most rewrites in the chain.'),
    seed: z.int().default(1).describe('Decides the split into practice and held-out tasks.'),
    trials: z.int().min(1).max(100).default(8).describe('Rollouts of each arm on each held-out task.'),
  }),
]);

export type Experiment = z.output<typeof experiment>;
export type ExperimentOf<Kind extends Experiment['kind']> = Extract<Experiment, { kind: Kind }>;
