import type { Readable, Writable } from 'node:stream';
import type { SandboxSettings } from '../../config/campaign';
import { Fault } from '../../config/faults';
import type { Hash } from '../../config/records/format';
import type { Task } from '../../config/records/task';

export interface CommandResult {
  /** Both streams as well-formed text: head and tail, with the count left out. It says so when a limit was hit. */
  output: string;
  /** Null when the command was stopped. */
  exitCode: number | null;
  timedOut: boolean;
  ms: number;
}

export type FileResult<T> = { ok: true; value: T } | { ok: false; problem: string };

/** A program that runs beside the shell, as the agent's user, in the working folder. */
export interface SandboxProcess {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Rejects as the sandbox's methods throw. */
  exited: Promise<number>;
  kill(): Promise<void>;
}

/** What a verifier left behind. */
export interface VerifierRun {
  output: string;
  timedOut: boolean;
  /** The text of the reward and CTRF files in `/logs/verifier`, by name. */
  files: Record<string, string>;
}

/** The agent's own commands left the container unable to go on. That is the executor's doing, unlike any `Fault`. */
export class Wrecked extends Error {
  override readonly name = 'Wrecked';
}

/** A limit was hit that the worker's other containers may have caused. Run `alone`, the same work is its own doing. */
export class Crowded extends Fault {
  constructor(what: string) {
    super('passing', `${what} while other containers crowded the host, so it is run again.`);
  }
}

/**
 * A fresh container for one rollout. Its methods throw `Wrecked`; a `passing` fault when the engine went away or
 * someone else removed the container; or the reason of the signal that it was opened with. Disposing never throws.
 */
export interface Sandbox extends AsyncDisposable {
  readonly workdir: string;
  /** The folder in which the arm's bundle lies. The same for every arm. */
  readonly skillsFolder: string;
  /** Whether the worker keeps all other containers out while this one lives. */
  readonly alone: boolean;
  /** Runs in one shell that keeps its folder and variables. */
  run(command: string, seconds: number): Promise<CommandResult>;
  /** Paths are relative to the shell's current folder. At most `maxBytes` are read; `size` is the whole file's. */
  readFile(path: string, maxBytes: number): Promise<FileResult<{ content: Buffer; size: number }>>;
  /** Makes the folders above it. */
  writeFile(path: string, content: Buffer): Promise<FileResult<null>>;
  spawn(argv: string[], variables: Record<string, string>): Promise<SandboxProcess>;
  /** For a spawned program that has used up its time: throws `Crowded` unless that was its own doing. */
  afterTimeout(seconds: number): Promise<void>;
  /** Runs the reference solution in the agent's place, on the task's own network. */
  solve(): Promise<CommandResult>;
  /** Runs the task's verifier, in a shell that the agent never touched. The agent's part is over after it. */
  verify(): Promise<VerifierRun>;
  /** For a judge: the files made or changed since the start, with no skills or dependency folders, capped. */
  changedFiles(): Promise<{ path: string; content: Buffer; size: number }[]>;
}

/** A Docker volume, mounted read-only. */
export interface Mount {
  volume: string;
  target: string;
}

export interface SandboxRequest {
  task: Task;
  /** The arm's bundle, which every copy in the image then holds. Null under `no-skill`. */
  skill: Hash | null;
  settings: SandboxSettings;
  mounts?: Mount[];
  /** Waits until the worker has no other container, and keeps others out. */
  alone?: boolean;
}

export interface Sandboxes {
  /** Throws an `InputError`, with the remedy, when no engine answers. */
  probe(): Promise<void>;
  /** Builds the image, once per content hash. Throws a `task` fault when it will not build. */
  prepare(task: Task, settings: SandboxSettings, signal: AbortSignal): Promise<void>;
  /** Prepares, waits until the host has room for the container, and starts it. A `task` fault: it will not start. */
  open(request: SandboxRequest, signal: AbortSignal): Promise<Sandbox>;
  /** Removes the containers of workers that have died. */
  sweep(): Promise<void>;
  /** Waits until this worker's containers are gone. */
  close(): Promise<void>;
}
