import type { Duplex } from 'node:stream';
import type Docker from 'dockerode';
import { Fault, messageOf } from '../../config/faults';
import { Channel, HUNG_UP, Lost, SUPERVISOR, type Job } from './channel';
import { Clip } from './clip';
import { answered, diskFull, engineFault, NO_SPACE, statusOf } from './engine';
import type { Owner } from './owner';
import { Wrecked } from './sandbox';

/** No file may be larger. */
export const MAX_WRITTEN_BYTES = 10 * 2 ** 30;
/** A container that holds this much when the disk is full has filled it itself. */
const FILLING_BYTES = 2 ** 30;
/** The time for one of our own steps, such as unpacking files. */
export const STEP_SECONDS = 300;
const START_MS = 300_000;
const KILLED = 137;
/** What an engine records for the containers that it finds dead after a crash. */
const ENGINE_DIED = 255;
const WILL_NOT_START =
  /executable file not found|exec format error|unable to find (user|group)|not a directory|invalid mount|bind source path/i;

export function isRoot(user: string): boolean {
  return /^((root|0)(:(root|0))?)?$/.test(user);
}

/** The image is gone from the engine, as after `docker image prune`. */
export class ImageGone extends Fault {
  constructor() {
    super('passing', "The task's image was removed from the Docker engine, and is built again.");
  }
}

/** A running container whose first process is a supervisor, as root. It knows whose fault its end is. */
export class Container {
  /** Set once the agent has acted: only from then on can a failure be its doing. */
  touched = false;
  removing = false;
  private readonly channels = new Map<string, Promise<Channel>>();
  private readonly sockets = new Set<Duplex>();
  private failure: Promise<Error> | undefined;
  private gone = (): void => undefined;
  /** Settles once `remove` has done its work. Never rejects. */
  readonly removed = new Promise<void>((resolve) => (this.gone = resolve));
  private starting: Promise<unknown> = Promise.resolve();
  private readonly name: string;
  readonly api: Docker.Container;
  private readonly abort = (): void => this.remove();

  constructor(
    readonly docker: Docker,
    private readonly owner: Owner,
    readonly signal: AbortSignal,
  ) {
    this.name = owner.claim();
    this.api = docker.getContainer(this.name);
  }

  async start(options: Docker.ContainerCreateOptions): Promise<void> {
    try {
      this.signal.throwIfAborted();
      this.signal.addEventListener('abort', this.abort);
      await (this.starting = answered(this.launch(options), START_MS));
    } catch (error) {
      this.signal.throwIfAborted();
      const message = messageOf(error).trim();
      if (statusOf(error) === 404 && /no such image/i.test(message)) throw new ImageGone();
      if (/network \S+ not found/i.test(message)) {
        throw new Fault('held', `The Docker engine lacks the network that sandbox.network names: ${message}`);
      }
      if (NO_SPACE.test(message) || (statusOf(error) !== 400 && !WILL_NOT_START.test(message)))
        throw engineFault(error);
      throw new Fault('task', `Its container will not start (the image must have bash): ${message}`);
    }
  }

  /** The supervisor that runs as this user. Any but root's costs two more calls to the engine. */
  channel(user: string): Promise<Channel> {
    const key = isRoot(user) ? '' : user;
    let channel = this.channels.get(key);
    if (!channel) {
      channel = this.exec({ Cmd: SUPERVISOR, User: user }).then(({ socket }) => new Channel(socket));
      this.channels.set(key, channel);
    }
    return channel;
  }

  /** Forgets a user's supervisor, which that user's commands can kill. Throws if the container has gone with it. */
  async dropChannel(user: string): Promise<void> {
    await this.step('answer', ':');
    this.closeChannel(user);
  }

  /** The next use of this user's supervisor starts a new one. Root's stays. */
  closeChannel(user: string): void {
    if (isRoot(user)) return;
    this.channels.get(user)?.then(
      (channel) => channel.close(),
      () => undefined,
    );
    this.channels.delete(user);
  }

  async exec(options: Docker.ExecCreateOptions): Promise<{ exec: Docker.Exec; socket: Duplex }> {
    const exec = await answered(
      this.api.exec({ AttachStdin: true, AttachStdout: true, AttachStderr: true, ...options }),
    );
    return { exec, socket: this.keep(await answered(exec.start({ hijack: true, stdin: true }))) };
  }

  /** Runs a script whose output is for a person or a model to read. */
  job(user: string, job: Job): Promise<{ output: string; exitCode: number | null }> {
    return this.guard(async () => {
      const clip = new Clip();
      const exitCode = await (await this.channel(user)).job(job, clip.write).catch(async (error: unknown) => {
        if (isRoot(user)) throw error;
        await this.dropChannel(user);
        throw this.blame(`The container could not keep a shell running as the user ${user}.`);
      });
      await this.checkDisk(clip.text());
      return { output: clip.text(), exitCode };
    });
  }

  /** Runs a script of ours as root, and gives all its output. `purpose` goes on from "could not". */
  step(purpose: string, script: string, input?: Buffer): Promise<Buffer> {
    return this.guard(async () => {
      const chunks: Buffer[] = [];
      const code = await (
        await this.channel('')
      ).job({ script, input, seconds: STEP_SECONDS }, (it) => chunks.push(it));
      const output = Buffer.concat(chunks);
      if (code === 0) return output;
      const why = code === null ? 'it took too long' : output.subarray(-500).toString().trim();
      await this.checkDisk(why);
      throw this.blame(`The container could not ${purpose}: ${why}`);
    });
  }

  /** A command that met a full disk would have done better on another day, unless the agent filled it. */
  async checkDisk(output: string): Promise<void> {
    if (!NO_SPACE.test(output)) return;
    const free = new Clip();
    await (await this.channel('')).job({ script: "stat -f -c '%a %d %c' /", seconds: STEP_SECONDS }, free.write);
    const [blocks = NaN, inodes = NaN, allInodes = 0] = free.text().split(' ').map(parseFloat);
    if (!(blocks < 16_384 || (allInodes > 0 && inodes < 100))) return;
    const sized = this.api.inspect({ size: true } as Docker.ContainerInspectOptions);
    const { SizeRw = 0 } = (await answered(sized, START_MS)) as { SizeRw?: number };
    throw SizeRw >= FILLING_BYTES ? this.blame('The container filled the disk.') : diskFull();
  }

  /** Turns whatever goes wrong in `action` into `Wrecked`, a fault or the signal's reason. */
  async guard<T>(action: () => Promise<T>): Promise<T> {
    try {
      this.signal.throwIfAborted();
      if (this.failure) throw await this.failure;
      return await action();
    } catch (error) {
      this.signal.throwIfAborted();
      if (error instanceof Fault || error instanceof Wrecked) throw error;
      const failure = await (this.failure ??= this.explain(error));
      this.signal.throwIfAborted();
      throw failure;
    }
  }

  /** Returns at once; the engine removes it in the background. */
  remove(): void {
    if (this.removing) return;
    this.removing = true;
    this.signal.removeEventListener('abort', this.abort);
    for (const socket of this.sockets) socket.destroy();
    void this.owner.remove(this.name, this.starting).then(this.gone);
  }

  private async launch(options: Docker.ContainerCreateOptions): Promise<void> {
    await this.docker.createContainer({
      ...options,
      name: this.name,
      Labels: this.owner.labels,
      Entrypoint: SUPERVISOR,
      Cmd: [],
      User: '0',
      OpenStdin: true,
      StdinOnce: true,
      AttachStdin: true,
      Tty: false,
      StopSignal: 'SIGKILL',
      Healthcheck: { Test: ['NONE'] },
      HostConfig: { ...options.HostConfig, Init: false, LogConfig: { Type: 'none', Config: {} } },
    });
    const streams = { stream: true, hijack: true, stdin: true, stdout: true, stderr: true };
    const socket = this.keep((await this.api.attach(streams)) as Duplex);
    this.channels.set('', Promise.resolve(new Channel(socket)));
    await this.api.start();
  }

  private keep(socket: Duplex): Duplex {
    this.sockets.add(socket.on('error', () => socket.destroy()));
    if (this.removing) socket.destroy();
    return socket;
  }

  private blame(message: string): Error {
    return this.touched ? new Wrecked(message) : new Fault('task', message);
  }

  /** Nothing inside a container can kill its first process, or close its stdin: those ends come from outside. */
  private async explain(error: unknown): Promise<Error> {
    const outside = (what: string): Fault => new Fault('passing', `The container was ${what}.`);
    if (this.removing) return outside('removed as its worker stopped');
    try {
      const closed = error instanceof Lost && error.how === 'closed';
      // The stream closes a moment before the engine records why.
      if (closed) await answered(this.api.wait(), 5000).catch(() => undefined);
      const { State: state } = await answered(this.api.inspect());
      if (state.Paused) return outside('paused from outside');
      if (state.Running) return error instanceof Lost && !closed ? this.blame(error.message) : engineFault(error);
      if (state.ExitCode === KILLED && state.OOMKilled) return this.blame('The container ran out of memory.');
      if ([KILLED, ENGINE_DIED, HUNG_UP].includes(state.ExitCode)) return outside('stopped from outside');
      return this.blame(`The container stopped, with exit code ${state.ExitCode}.`);
    } catch (second) {
      return statusOf(second) === 404 ? outside('removed from outside') : engineFault(second);
    }
  }
}
