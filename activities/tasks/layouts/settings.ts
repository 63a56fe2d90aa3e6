import { z } from 'zod';
import { InputError } from '../../../config/faults';
import { numeric, scalar } from '../data';

const MIB = { k: 1 / 1024, m: 1, g: 1024 };

/** Such as `4G` or `512mb`, in MiB. */
export const memorySize = z
  .string()
  .regex(/^\s*\d+(\.\d+)?\s*[kmg](i?b|i)?\s*$/i, 'must be a size such as "4G" or "512M"')
  .transform((size) =>
    Math.ceil(parseFloat(size) * MIB[size.toLowerCase().replace(/[^kmg]/g, '') as keyof typeof MIB]),
  );

const positive = numeric.pipe(z.number().positive());
const seconds = numeric.pipe(
  z
    .number()
    .nonnegative()
    .max(7 * 86_400),
);
const timeLimit = seconds.pipe(z.number().positive());
const env = z.record(z.string(), scalar).default({});
const networkMode = z.enum(['public', 'no-network', 'allowlist']).optional();
const phase = { user: scalar.optional(), network_mode: networkMode };

const environment = z.object({
  build_timeout_sec: timeLimit.default(600),
  docker_image: z.string().nullish(),
  os: z.string().toLowerCase().default('linux'),
  cpus: positive.optional(),
  memory_mb: positive.optional(),
  memory: memorySize.optional(),
  gpus: numeric.default(0),
  tpu: z.unknown().optional(),
  mcp_servers: z.array(z.unknown()).default([]),
  skills_dir: z.string().nullish(),
  workdir: z.string().nullish(),
  network_mode: networkMode,
  allow_internet: z.boolean().optional(),
  env,
  healthcheck: z
    .object({
      command: z.string(),
      interval_sec: seconds.default(5),
      timeout_sec: timeLimit.default(30),
      start_period_sec: seconds.default(0),
      retries: numeric.pipe(z.int().nonnegative()).default(3),
    })
    .optional(),
});

/** The keys of `task.toml`, and of the front matter of `task.md`. Unknown keys occur in real tasks, and are ignored. */
export const settings = z
  .object({
    metadata: z.object({ doc_type: z.unknown().optional() }).catch({}),
    agent: z.object({ ...phase, timeout_sec: timeLimit.default(1800) }).prefault({}),
    verifier: z
      .object({
        ...phase,
        timeout_sec: timeLimit.default(600),
        env,
        environment_mode: z.string().optional(),
        environment: z.unknown().optional(),
        sandbox_mode: z.string().optional(),
        sandbox: z.unknown().optional(),
      })
      .prefault({}),
    environment: environment.prefault({}),
    sandbox: environment.optional(),
    solution: z.object({ env }).prefault({}),
    oracle: z.object({ env }).optional(),
    steps: z.array(z.unknown()).nullish(),
  })
  .transform(({ sandbox, oracle, ...rest }) => ({
    ...rest,
    environment: sandbox ?? rest.environment,
    solution: oracle ?? rest.solution,
  }));
export type Settings = z.output<typeof settings>;

/** Leaves a task out for the features that it uses, given by name. */
export function refuseFeatures(label: string, features: Record<string, unknown>): void {
  const used = Object.keys(features).filter((name) => features[name]);
  if (used.length > 0) throw new InputError(`${label} needs what skillfit does not support: ${used.join(', ')}.`);
}

function networks({ agent, verifier, environment }: Settings): string[] {
  const base = environment.network_mode ?? (environment.allow_internet === false ? 'no-network' : 'public');
  return [agent.network_mode ?? base, verifier.network_mode ?? base];
}

export function networkOf(task: Settings): 'public' | 'none' {
  return networks(task)[0] === 'public' ? 'public' : 'none';
}

export function requireSupported(task: Settings, label: string): void {
  const { environment, verifier } = task;
  const modes = new Set(networks(task));
  refuseFeatures(label, {
    'several steps (steps)': task.steps?.length,
    'MCP servers (mcp_servers)': environment.mcp_servers.length,
    'a GPU (gpus)': environment.gpus > 0,
    'a TPU (tpu)': environment.tpu,
    [`os = "${environment.os}"`]: environment.os !== 'linux',
    'a network allowlist': modes.has('allowlist'),
    'one network_mode for the agent and another for the verifier': modes.size > 1 && !modes.has('allowlist'),
    'a separate verifier container':
      verifier.environment ?? verifier.sandbox ?? (verifier.environment_mode ?? verifier.sandbox_mode) === 'separate',
  });
}
