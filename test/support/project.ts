import { spawn } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { built } from '../../config/package';
import { stopEmbedded } from './temporal';

export interface Ended {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface Started {
  pid: number;
  kill(signal: NodeJS.Signals): void;
  stderr(): string;
  ended: Promise<Ended>;
}

/** Waits until the condition gives something true, and gives that. */
export async function until<T>(
  what: string,
  condition: () => T | Promise<T>,
  seconds = 90,
): Promise<Exclude<NonNullable<T>, false>> {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(100)) {
    const value = await condition();
    if (value) return value as Exclude<NonNullable<T>, false>;
  }
  throw new Error(`Gave up waiting until ${what}.`);
}

/** A user's folder, in which the built command line runs as a process of its own. */
export class Project {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'skillfit-')));
  readonly home = join(this.folder, '.skillfit');
  private readonly running = new Set<Started>();

  constructor(readonly variables: Record<string, string> = {}) {}

  path(...parts: string[]): string {
    return join(this.folder, ...parts);
  }

  writeCampaign(campaign: object, file = 'campaign.yaml'): void {
    writeFileSync(this.path(file), stringify(campaign));
  }

  start(args: string[], variables: Record<string, string> = {}): Started {
    const ours = { SKILLFIT_HOME: this.home, SKILLFIT_STORE: '', TEMPORAL_ADDRESS: '' };
    const child = spawn(process.execPath, [built('client', 'cli.js'), ...args], {
      cwd: this.folder,
      env: { ...process.env, ...ours, ...this.variables, ...variables },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const)
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    const started: Started = {
      pid: child.pid!,
      kill: (signal) => void child.kill(signal),
      stderr: () => output.stderr,
      ended: new Promise((resolve) =>
        child.once('close', (code) => {
          this.running.delete(started);
          resolve({ code, ...output });
        }),
      ),
    };
    this.running.add(started);
    return started;
  }

  run(...args: string[]): Promise<Ended> {
    return this.start(args).ended;
  }

  /** Runs a command that must exit 0, and gives its stdout. */
  async succeed(...args: string[]): Promise<string> {
    const { code, stdout, stderr } = await this.run(...args);
    if (code !== 0) throw new Error(`skillfit ${args.join(' ')} exited ${code}:\n${stderr}\n${stdout}`);
    return stdout;
  }

  async rows(id = 'campaign') {
    const lines = (await this.succeed('export', id, '--format', 'jsonl')).split('\n');
    return lines.filter(Boolean).map((line) => JSON.parse(line));
  }

  async status(id = 'campaign') {
    return JSON.parse(await this.succeed('status', id, '--json'));
  }

  /** The files in the home, Temporal's database among them, that hold the text. */
  filesHolding(text: string): string[] {
    return readdirSync(this.home, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .filter((file) => readFileSync(file).includes(text));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const started of this.running) started.kill('SIGKILL');
    await Promise.all([...this.running].map(({ ended }) => ended));
    await stopEmbedded(this.home);
    rmSync(this.folder, { recursive: true, force: true });
  }
}
