import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { Mutex } from 'async-mutex';
import { Clip } from './clip';
import { demultiplex, ReplyReader, type Sink } from './frames';

/**
 * Starts a supervisor. Its script comes through stdin, where neither `ps` nor `pkill -f` sees it. The first line is
 * dropped, since an engine may pass the body of the attach request on to stdin.
 */
export const SUPERVISOR = ['bash', '-c', 'read -r _s && read -rd "" _s || exit 75; eval "$_s"'];
/** The supervisor's exit code when its stdin has closed. */
export const HUNG_UP = 75;
/** How long a reply may be overdue before the supervisor counts as lost. */
const GRACE_SECONDS = 90;

const SCRIPT = readFileSync(join(__dirname, 'supervisor.sh'), 'utf8').replace(/^\s*(#.*)?\r?\n|\r/gm, '');

/** The supervisor has ended or no longer answers. Why is for the container to find out. */
export class Lost extends Error {
  constructor(readonly how: 'closed' | 'silent') {
    super(how === 'closed' ? 'The container stopped.' : 'The container no longer answers.');
  }
}

export interface Reply {
  /** `late`: killed at its time limit. `ended`: killed by someone else. */
  outcome: 'done' | 'late' | 'ended';
  status: string;
  /** The cgroup's event counters. */
  limits: string;
}

export interface Job {
  script: string;
  seconds: number;
  input?: Buffer;
  /** Leaves running what the script started in the background. */
  spare?: boolean;
}

/** One supervisor, asked one thing at a time. */
export class Channel {
  private readonly token = randomBytes(8).toString('hex');
  private readonly turn = new Mutex();
  private pending: { stream: 'shell' | 'jobs'; take: Sink; fail: (lost: Lost) => void } | undefined;
  private lost: Lost | undefined;
  /** What the agent's shell has printed since its last command ended, background programs included. */
  private printed = new Clip();

  constructor(private readonly socket: Duplex) {
    const split = demultiplex(
      (bytes) => (this.pending?.stream === 'shell' ? this.pending.take(bytes) : this.printed.write(bytes)),
      (bytes) => this.pending?.stream === 'jobs' && this.pending.take(bytes),
    );
    socket.on('data', split);
    for (const event of ['end', 'close', 'error']) socket.on(event, () => this.close());
    socket.write(`\n_token=${this.token}\n${SCRIPT}\0`);
  }

  /** Has the agent's shell read these lines, which end by reporting a status. */
  command(lines: string, seconds: number): Promise<Reply & { output: string }> {
    return this.turn.runExclusive(async () => {
      const printed = this.printed;
      const reply = await this.ask('command', { script: lines, seconds }, printed.write);
      return { ...reply, output: printed.text() };
    });
  }

  /** Runs a script in a shell of its own. Gives its exit code, or null when it was killed at its time limit. */
  async job(job: Job, output: Sink): Promise<number | null> {
    const kind = job.input ? 'feed' : job.spare ? 'spare' : 'job';
    const { outcome, status } = await this.turn.runExclusive(() => this.ask(kind, job, output));
    return outcome === 'done' ? Number(status) : null;
  }

  close(how: Lost['how'] = 'closed'): void {
    this.lost ??= new Lost(how);
    this.pending?.fail(this.lost);
    this.socket.destroy();
  }

  private async ask(kind: string, { script, seconds, input }: Job, output: Sink): Promise<Reply> {
    if (this.lost) throw this.lost;
    const nonce = randomBytes(16).toString('hex');
    const reader = new ReplyReader(nonce, output);
    const limit = Math.min(Math.max(seconds, 0), 1e6);
    let watchdog: NodeJS.Timeout | undefined;
    try {
      return await new Promise<Reply>((resolve, fail) => {
        const stream = kind === 'command' ? 'shell' : 'jobs';
        const take = (bytes: Buffer): void => {
          const reply = reader.push(bytes);
          if (!reply) return;
          this.pending = undefined;
          if (stream === 'shell') (this.printed = new Clip()).write(reply.rest);
          const [outcome, status, limits] = reply.fields as [Reply['outcome'], string, string];
          resolve({ outcome, status: status.trimStart(), limits });
        };
        this.pending = { stream, take, fail };
        watchdog = setTimeout(() => fail(new Lost('silent')), (limit + GRACE_SECONDS) * 1000);
        this.socket.write(
          `\n${this.token} ${kind} ${nonce} ${limit.toFixed(3)} ${Buffer.byteLength(script)}\n${script}`,
        );
        if (input) this.socket.write(input);
      });
    } finally {
      clearTimeout(watchdog);
    }
  }
}
