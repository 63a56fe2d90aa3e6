import type { SandboxSettings } from '../../config/campaign';
import type { Trajectory } from '../../config/records/trajectory';
import type { Model, Tool } from '../models/model';
import type { Mount, Sandbox } from '../sandbox/sandbox';
import type { Journal } from '../store/journal';

/** The executor's real tools, as a rewriter is told of them. */
export interface Toolset {
  /** For Claude Code, names alone. */
  tools: (Tool | { name: string })[];
  /** How they are called, where that is not by native tool calls. */
  convention: string | null;
}

export interface Job {
  instruction: string;
  /** Every `SKILL.md` of the arm's bundle, whole, with its folder's path in the container. */
  skills: { folder: string; text: string }[];
  model: Model;
  sandbox: Sandbox;
  journal: Journal;
  /** `seconds` counts commands only. */
  limits: { steps: number; seconds: number };
  /** Says why the agent is waiting with its container held, and then, with null, that it goes on. */
  waiting(fault: Error | null): void;
  signal: AbortSignal;
}

/** The journal cannot be continued. The rollout starts over, in a fresh container, and its record says why. */
export class StartOver extends Error {
  override readonly name = 'StartOver';
}

export interface Agent {
  /** Installs the agent, once per engine, and gives what its containers mount. */
  prepare(settings: SandboxSettings, signal: AbortSignal): Promise<Mount[]>;
  /**
   * Does the task, first replaying what the journal holds. A journal that reached its end is replayed with no model
   * call. Throws `StartOver`, and `passing` and `held` faults; whatever else stops the agent is the trajectory's ending.
   */
  run(job: Job): Promise<Trajectory>;
}
