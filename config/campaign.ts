import { z } from 'zod';
import { experiment, plainName } from './experiment';
import { modelSpec, variableName, type ModelSpec } from './model';

export const agentNames = ['builtin', 'claude-code', 'openhands'] as const;
export type AgentName = (typeof agentNames)[number];

/** An executor's tools are its agent's, and the built-in agent has two ways of calling them. */
export const toolsetNames = [...agentNames, 'builtin-text'] as const;
export type ToolsetName = (typeof toolsetNames)[number];

export const gateModes = ['standard', 'paper', 'strict'] as const;
export type GateMode = (typeof gateModes)[number];

export const sandboxSettings = z.strictObject({
  network: z
    .string()
    .min(1)
    .optional()
    .describe(
      "The agent's network: `none`, `host` or a Docker network. By default the task's. The verifier keeps the task's.",
    ),
  passEnv: z.array(variableName).default([]).describe('Host variables that tasks may ask for.'),
  passMounts: z.array(z.string()).default([]).describe('Host folders that tasks may mount.'),
  privileged: z.boolean().default(false).describe('Whether tasks may ask for privileged containers.'),
  image: z.string().min(1).optional().describe('The image for rubric tasks.'),
  dockerfile: z.string().min(1).optional().describe('A Dockerfile for rubric tasks.'),
  platform: z.string().min(1).optional().describe('Such as linux/amd64.'),
});
export type SandboxSettings = z.output<typeof sandboxSettings>;

export const budget = z
  .strictObject({ usd: z.number().positive().optional(), tokens: z.int().positive().optional() })
  .refine(({ usd, tokens }) => usd !== undefined || tokens !== undefined, 'needs usd or tokens');
export type Budget = z.output<typeof budget>;

/** The file, the flags and the workflow's input. What it gives is valid input again. `parseCampaign` also checks names. */
export const campaign = z.strictObject({
  $schema: z.string().optional(),
  name: plainName.default('campaign').describe('The default id.'),
  models: z.record(z.string().min(1).max(200), modelSpec),
  tasks: z
    .array(z.string().min(1))
    .min(1)
    .describe('Each a task, a folder of tasks, a suite file, or a fetched name such as paper-103.'),
  skill: z.string().min(1).optional().describe("A skill folder that takes the place of every task's own skills."),
  experiments: z.array(experiment).min(1).max(32),
  arms: z.record(plainName, z.string().min(1)).default({}).describe('Further arms: a name and its system prompt file.'),
  repeats: z.int().min(1).max(100).default(1),
  agent: z
    .union([z.enum(agentNames), z.record(z.string(), z.enum(agentNames))])
    .default('builtin')
    .describe('One agent, or one per benchmark.'),
  gate: z.enum(gateModes).default('standard'),
  limits: z
    .strictObject({
      steps: z.int().min(1).max(10_000).default(100),
      seconds: z.number().positive().max(86_400).optional().describe("Overrides each task's time limit."),
    })
    .prefault({}),
  judge: z.string().optional().describe('The model that scores rubric tasks.'),
  diagnoser: z.string().optional().describe('The model that labels failed rollouts.'),
  budget: budget.optional().describe('The campaign pauses when it is reached.'),
  sandbox: sandboxSettings.prefault({}),
  window: z
    .int()
    .min(1)
    .max(500)
    .optional()
    .describe("Pairs under way in each lane. By default it follows the model's concurrency."),
});

export type WrittenCampaign = z.input<typeof campaign>;
export type Campaign = z.output<typeof campaign>;

export function modelOf({ models }: Campaign, name: string): ModelSpec {
  const spec = models[name];
  if (!spec) throw new Error(`The campaign has no model named ${name}.`);
  return spec;
}

export function agentOf({ agent }: Campaign, benchmark: string): AgentName {
  return typeof agent === 'string' ? agent : (agent[benchmark] ?? 'builtin');
}
