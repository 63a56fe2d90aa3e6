import { posix } from 'node:path';
import { Lost, type Reply } from './channel';
import { isRoot, type Container } from './container';
import type { Crowding } from './crowding';
import { readFile, writeFile } from './files';
import { quote } from './quote';
import type { CommandResult, FileResult } from './sandbox';

export const MAX_COMMAND_BYTES = 1 << 20;

const RESTARTED = 'A new shell has the folder and variables from before this command.';
const COUNTERS = [
  { pattern: /oom_kill (\d+)/, notice: "A process was killed for passing the container's memory limit." },
  { pattern: /pids\.events max (\d+)/, notice: "The container's limit on processes was reached." },
];

/**
 * Follows each command, on a line of its own so that it runs after a syntax error too. It saves what a new shell would
 * need, and reports on descriptor 62. The shell's own stdout and stderr go nowhere, so `set -x` never shows it.
 */
const REPORT = String.raw`\builtin printf '  %d ' "$?" >&62; \builtin set +e; \builtin declare -p >|/dev/shm/.shell; \builtin declare -f >>/dev/shm/.shell; \builtin pwd >&62; \builtin printf '\0' >&62`;

/** The agent's shell, which keeps its folder and variables, and the file tools that follow its folder. */
export class Shell {
  private lastCode = 0;
  private readonly counts = COUNTERS.map(() => 0);

  constructor(
    private readonly container: Container,
    private readonly user: string,
    private folder: string,
    private readonly crowding: Crowding,
  ) {}

  async run(command: string, seconds: number): Promise<CommandResult> {
    const refusal = refusalOf(command);
    if (refusal) return { output: `[Not run: ${refusal}]`, exitCode: 2, timedOut: false, ms: 0 };
    const lastCode = this.lastCode === 0 ? '' : `\\builtin eval '(\\builtin exit ${this.lastCode})'; `;
    const lines = `${lastCode}\\builtin eval -- ${quote(command)} </dev/null >&61 2>&61 61>&- 62>&-\n${REPORT}`;
    const started = performance.now();
    return this.container.guard(async () => {
      const killed = { outcome: 'ended', status: '', limits: '', output: '' } as const;
      const reply = await this.asAgent(killed, async () =>
        (await this.container.channel(this.user)).command(lines, seconds),
      );
      const ms = Math.round(performance.now() - started);
      await this.container.checkDisk(reply.output);
      const result = this.resultOf(reply, seconds);
      if (result.timedOut) await this.crowding.afterTimeout('A command', seconds);
      await this.crowding.afterWork(reply.limits);
      return { ...result, ms };
    });
  }

  readFile(path: string, maxBytes: number): Promise<FileResult<{ content: Buffer; size: number }>> {
    return this.onFile(path, (file) => readFile(this.container, this.user, file, maxBytes));
  }

  writeFile(path: string, content: Buffer): Promise<FileResult<null>> {
    return this.onFile(path, (file) => writeFile(this.container, this.user, file, content));
  }

  private async onFile<T>(path: string, act: (file: string) => Promise<FileResult<T>>): Promise<FileResult<T>> {
    if (path === '' || path.includes('\0') || path.length > 4096) return { ok: false, problem: 'That is not a path.' };
    const file = /^(\/|~\/)/.test(path) ? path : posix.join(this.folder, path);
    return this.container.guard(() => this.asAgent({ ok: false, problem: 'It was killed.' }, () => act(file)));
  }

  /** A supervisor that is not the container's first process can be killed by the agent. A new one takes its place. */
  private async asAgent<T>(whenKilled: NoInfer<T>, action: () => Promise<T>): Promise<T> {
    this.container.touched = true;
    try {
      return await action();
    } catch (error) {
      if (!(error instanceof Lost) || isRoot(this.user)) throw error;
      await this.container.dropChannel(this.user);
      return whenKilled;
    }
  }

  private resultOf(reply: Reply & { output: string }, seconds: number): Omit<CommandResult, 'ms'> {
    const notices = COUNTERS.flatMap(({ pattern, notice }, index) => {
      const count = Number(pattern.exec(reply.limits)?.[1] ?? 0);
      if (count <= this.counts[index]!) return [];
      this.counts[index] = count;
      return [notice];
    });
    const timedOut = reply.outcome === 'late';
    const [report = '', shellExit] = reply.status.split('\x01');
    let exitCode: number | null = null;
    if (timedOut) {
      notices.push(`Stopped at its time limit of ${Number(seconds.toFixed(1))} s. ${RESTARTED}`);
    } else if (reply.outcome === 'ended' || shellExit !== undefined) {
      exitCode = Number(shellExit ?? 137);
      notices.push(`The shell ended. ${RESTARTED}`);
    } else {
      const [, code = '1', folder] = /^(\d+) (?:(\/.*)\n)?/s.exec(report) ?? [];
      exitCode = Number(code);
      this.folder = folder ?? this.folder;
    }
    this.lastCode = exitCode ?? 0;
    const gap = notices.length > 0 && /[^\n]$/.test(reply.output.slice(-1)) ? '\n' : '';
    return { output: reply.output + gap + notices.map((notice) => `[${notice}]`).join('\n'), exitCode, timedOut };
  }
}

function refusalOf(command: string): string | undefined {
  if (command.includes('\0')) return "a command cannot hold a NUL byte. To print one, use printf '\\0'.";
  if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) return `a command may be ${MAX_COMMAND_BYTES} bytes at most.`;
  return undefined;
}
