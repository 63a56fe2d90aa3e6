import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type Docker from 'dockerode';
import type { SandboxSettings } from '../../config/campaign';
import { Fault, messageOf } from '../../config/faults';
import type { Task } from '../../config/records/task';
import { LOCK_RETRY_MS, tryLock } from '../file-lock';
import { SharedWork } from '../shared-work';
import { sha256, type Blobs } from '../store/blobs';
import { buildImage, pullImage, Unreachable, type ImageJob } from './build';
import { Container } from './container';
import { answered, engineFault, statusOf, type EngineFacts } from './engine';
import type { Owner } from './owner';
import { imageFacts, survey, type ImageFacts } from './survey';

/** After this long, a registry that an image needs counts as missing, not as down. */
export const REGISTRY_PATIENCE_MS = 15 * 60_000;
const FACTS_LABEL = 'skillfit.facts';
/** Raised when `survey` leaves or learns something else. */
const SURVEY_VERSION = 1;

/** A task's image with its skills taken out. */
export interface ReadyImage extends ImageFacts {
  tag: string;
}

interface Dependencies {
  docker: Docker;
  blobs: Blobs;
  owner: Owner;
  /** A folder that this machine's processes share. */
  locks: string;
  engine: () => Promise<EngineFacts>;
}

const digest = (...parts: unknown[]): string => sha256(JSON.stringify(parts)).slice(0, 32);

function keyOf({ environment, skill, agent, scoring }: Task, { platform }: SandboxSettings): string {
  const users = [agent.user, scoring.kind === 'verifier' ? scoring.user : null];
  return digest(SURVEY_VERSION, environment.image ?? environment.context, platform, environment.workdir, skill, users);
}

/** Makes each image once. Only successes are remembered. */
export class Images {
  private readonly known = new Map<string, ReadyImage>();
  private readonly preparing = new SharedWork<ReadyImage>();
  private readonly making = new SharedWork<Docker.ImageInspectInfo>();
  private readonly unreachableSince = new Map<string, number>();

  constructor(private readonly dependencies: Dependencies) {}

  async ready(task: Task, settings: SandboxSettings, signal: AbortSignal): Promise<ReadyImage> {
    const key = keyOf(task, settings);
    const image =
      this.known.get(key) ?? (await this.preparing.run(key, signal, (stop) => this.prepare(task, settings, stop)));
    this.known.set(key, image);
    return image;
  }

  forget(task: Task, settings: SandboxSettings): void {
    this.known.delete(keyOf(task, settings));
  }

  private async prepare(task: Task, settings: SandboxSettings, signal: AbortSignal): Promise<ReadyImage> {
    const { docker, blobs, owner } = this.dependencies;
    const base = await this.base(task, settings, signal);
    const [repo, version] = ['skillfit-ready', digest(keyOf(task, settings), base.Id)];
    const tag = `${repo}:${version}`;
    const { Config } = await this.once(tag, signal, async (stop) => {
      const bundle = task.skill ? await blobs.readTree(task.skill) : [];
      const container = new Container(docker, owner, stop);
      try {
        await container.start({ Image: base.Id, HostConfig: { NetworkMode: 'none' } });
        const facts = await survey(container, task, bundle, base);
        const commit = { _query: { container: container.api.id, repo, tag: version, pause: false } };
        await container.guard(() =>
          container.api.commit({ ...commit, _body: { Labels: { [FACTS_LABEL]: JSON.stringify(facts) } } }),
        );
      } finally {
        container.remove();
      }
    });
    return { ...imageFacts.parse(JSON.parse(Config.Labels[FACTS_LABEL] ?? '')), tag };
  }

  private base(task: Task, { platform }: SandboxSettings, signal: AbortSignal): Promise<Docker.ImageInspectInfo> {
    const { docker, blobs, engine } = this.dependencies;
    const { image, context, buildSeconds: seconds } = task.environment;
    const tag = image ?? `skillfit-task:${digest(context, platform)}`;
    return this.once(tag, signal, async (stop) => {
      const job: ImageJob = { docker, platform, seconds, signal: stop };
      try {
        if (image) await pullImage(job, image);
        else if (context) await buildImage(job, blobs, context, tag, (await engine()).bridge);
        else throw new Fault('task', 'It has neither an image nor a Dockerfile. Name one in sandbox.image.');
        this.unreachableSince.delete(tag);
      } catch (error) {
        if (!(error instanceof Unreachable)) {
          // A step that the engine kills as it shuts down looks like a step that failed.
          if (!stop.aborted) await this.inspect(tag);
          throw error;
        }
        const since = this.unreachableSince.get(tag) ?? Date.now();
        this.unreachableSince.set(tag, since);
        if (Date.now() - since < REGISTRY_PATIENCE_MS) throw error;
        this.unreachableSince.delete(tag);
        throw new Fault('task', error.message);
      }
    });
  }

  /** Gives the image under `tag`. Where there is none, one caller in one process of this machine makes it. */
  private once(
    tag: string,
    signal: AbortSignal,
    make: (signal: AbortSignal) => Promise<void>,
  ): Promise<Docker.ImageInspectInfo> {
    return this.making.run(tag, signal, async (stop) => {
      for (;;) {
        const found = await this.inspect(tag);
        if (found) return found;
        await using held = await this.lock(tag);
        if (!held) {
          await sleep(LOCK_RETRY_MS, undefined, { signal: stop });
          continue;
        }
        if (!(await this.inspect(tag))) await make(stop);
        const made = await this.inspect(tag);
        if (!made) throw engineFault(new Error(`it ended its work on ${tag} with no image`));
        return made;
      }
    });
  }

  private async lock(tag: string): Promise<AsyncDisposable | undefined> {
    const { locks } = this.dependencies;
    try {
      await mkdir(locks, { recursive: true });
      return await tryLock(join(locks, digest(tag)));
    } catch (error) {
      throw new Fault(
        'held',
        `${locks} cannot be written (${messageOf(error)}). Set SKILLFIT_CACHE to another folder.`,
      );
    }
  }

  private async inspect(tag: string): Promise<Docker.ImageInspectInfo | undefined> {
    if (!/^\w[\w.:/@-]*$/.test(tag) || tag.includes('..')) throw new Fault('task', `${tag} is not an image's name.`);
    try {
      return await answered(this.dependencies.docker.getImage(tag).inspect());
    } catch (error) {
      if (statusOf(error) === 404 || statusOf(error) === 400) return undefined;
      throw engineFault(error);
    }
  }
}
