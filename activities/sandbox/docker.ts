import { join } from 'node:path';
import type Docker from 'dockerode';
import type { SandboxSettings } from '../../config/campaign';
import type { Environment } from '../../config/environment';
import { codeOf, InputError, messageOf } from '../../config/faults';
import type { Task } from '../../config/records/task';
import { Slots } from '../slots';
import type { Blobs } from '../store/blobs';
import { grantedMounts, isOffline, networksOf, resolveVariables } from './access';
import { Archives } from './archive';
import { Container, ImageGone, MAX_WRITTEN_BYTES } from './container';
import { Crowding } from './crowding';
import { answered, connectEngine, engineFacts, engineFault, findEngine, type EngineFacts } from './engine';
import { Images } from './images';
import { Owner } from './owner';
import type { Sandboxes, SandboxRequest } from './sandbox';
import { TaskContainer } from './task-container';

export const DEFAULT_MEMORY_MB = 2048;
export const MAX_PROCESSES = 4096;
/** A rollout mostly waits for its model, far below its limit, so it takes up this share of it on the host. */
export const MEMORY_SHARE = 0.25;
export const CONTAINERS_PER_CPU = 32;
/** Heavier than any limit, so that it goes alone. */
const ALL = 2 ** 40;

export interface DockerOptions {
  environment: Environment;
  blobs: Blobs;
  /** How many may run at once. By default it follows the engine's host. */
  containers?: number;
}

/** Sandboxes on one Docker engine. */
export class DockerSandboxes implements Sandboxes {
  readonly docker: Docker;
  /** Where the engine is, as `DOCKER_HOST` would name it. */
  readonly address: string;
  private readonly owner: Owner;
  private readonly images: Images;
  private readonly archives: Archives;
  private readonly present = new Set<Container>();
  private started = 0;
  private facts: Promise<EngineFacts> | undefined;
  private room: { containers: Slots; memoryMb: Slots } | undefined;

  constructor(private readonly options: DockerOptions) {
    const { environment, blobs } = options;
    const address = findEngine(environment.variables);
    this.address = address.host;
    const docker = (this.docker = connectEngine(address));
    const owner = (this.owner = new Owner(docker));
    this.archives = new Archives(blobs);
    const locks = join(environment.cache, 'locks');
    this.images = new Images({ docker, blobs, owner, locks, engine: () => this.engine() });
  }

  async probe(): Promise<void> {
    try {
      await answered(this.docker.ping(), 5000);
    } catch (error) {
      const remedy =
        codeOf(error) === 'EACCES'
          ? 'Add your user to the docker group, and log in again.'
          : 'Install or start Docker, or name another engine with DOCKER_HOST or `docker context use`.';
      throw new InputError(`No Docker engine answers at ${this.address} (${messageOf(error)}). ${remedy}`);
    }
  }

  async prepare(task: Task, settings: SandboxSettings, signal: AbortSignal): Promise<void> {
    await this.images.ready(task, settings, signal);
  }

  async open(request: SandboxRequest, signal: AbortSignal): Promise<TaskContainer> {
    try {
      return await this.start(request, signal);
    } catch (error) {
      if (!(error instanceof ImageGone)) throw error;
      this.images.forget(request.task, request.settings);
      return this.start(request, signal);
    }
  }

  sweep(): Promise<void> {
    return this.owner.sweep();
  }

  close(): Promise<void> {
    return this.owner.removeAll();
  }

  /** The size of the engine's host, and whether it has a bridge network. */
  engine(): Promise<EngineFacts> {
    return (this.facts ??= engineFacts(this.docker).catch((error: unknown) => {
      this.facts = undefined;
      throw engineFault(error);
    }));
  }

  /** Waits, first come first served, until the host has room. Gives the function that leaves. */
  private async enter({ task, alone }: SandboxRequest, engine: EngineFacts, signal: AbortSignal): Promise<() => void> {
    const { containers, environment } = this.options;
    this.room ??= {
      containers: new Slots(containers ?? environment.containers ?? engine.cpus * CONTAINERS_PER_CPU),
      memoryMb: new Slots(engine.memoryMb),
    };
    const place = await this.room.containers.take(signal, alone ? ALL : 1);
    try {
      const memory = await this.room.memoryMb.take(signal, Math.ceil(memoryOf(task, engine) * MEMORY_SHARE));
      return () => [memory, place].forEach((slot) => slot[Symbol.dispose]());
    } catch (error) {
      place[Symbol.dispose]();
      throw error;
    }
  }

  /** Gives the function that tells whether any other container has run beside this one. */
  private join(container: Container): () => boolean {
    const met = [...this.present].some(({ removing }) => !removing);
    const number = ++this.started;
    this.present.add(container);
    void container.removed.then(() => this.present.delete(container));
    return () => met || this.started > number;
  }

  private async start(request: SandboxRequest, signal: AbortSignal): Promise<TaskContainer> {
    const { task, settings } = request;
    const [image, engine] = await Promise.all([this.images.ready(task, settings, signal), this.engine()]);
    const networks = networksOf(task, settings, engine.bridge);
    const hostConfig = { ...limitsOf(task, engine), ...grantsOf(request), NetworkMode: networks.agent };
    const resolve = (asked: Record<string, string>): string[] =>
      resolveVariables(asked, settings, this.options.environment.variables);

    const leave = await this.enter(request, engine, signal);
    const container = new Container(this.docker, this.owner, signal);
    const hadOthers = this.join(container);
    void container.removed.then(leave);
    try {
      const Env = resolve(task.environment.variables);
      const options = { Image: image.tag, WorkingDir: image.workdir, Env, NetworkDisabled: isOffline(networks) };
      await container.start({ ...options, HostConfig: hostConfig });
      const mounted = [...image.volumes, ...(hostConfig.Mounts ?? []).map(({ Target }) => Target)];
      const { archives } = this;
      const crowding = new Crowding(container, { cpus: engine.cpus, hadOthers });
      const sandbox = new TaskContainer(request, { container, crowding, image, archives, networks, mounted, resolve });
      await sandbox.setUp();
      return sandbox;
    } catch (error) {
      container.remove();
      throw error;
    }
  }
}

function memoryOf({ environment }: Task, engine: EngineFacts): number {
  return Math.round(Math.min(environment.memoryMb ?? DEFAULT_MEMORY_MB, engine.memoryMb));
}

function limitsOf(task: Task, engine: EngineFacts): Docker.HostConfig {
  const { cpus } = task.environment;
  const bytes = memoryOf(task, engine) * 2 ** 20;
  return {
    Memory: bytes,
    MemorySwap: bytes,
    PidsLimit: MAX_PROCESSES,
    Ulimits: [
      { Name: 'fsize', Soft: MAX_WRITTEN_BYTES, Hard: MAX_WRITTEN_BYTES },
      { Name: 'core', Soft: 0, Hard: 0 },
    ],
    ...(cpus && engine.limitsCpu && { NanoCpus: Math.round(Math.min(cpus, engine.cpus) * 1e9) }),
  };
}

function grantsOf({ task, settings, mounts = [] }: SandboxRequest): Docker.HostConfig {
  return {
    Privileged: task.environment.host.privileged && settings.privileged,
    Mounts: [
      ...mounts.map(({ volume, target }) => ({
        Type: 'volume' as const,
        Source: volume,
        Target: target,
        ReadOnly: true,
      })),
      ...grantedMounts(task, settings).map(({ source, target, readOnly }) => ({
        Type: 'bind' as const,
        Source: source,
        Target: target,
        ReadOnly: readOnly,
      })),
    ],
  };
}
