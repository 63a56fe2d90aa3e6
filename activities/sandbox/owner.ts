import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import type Docker from 'dockerode';
import { codeOf } from '../../config/faults';
import { answered, engineFault, statusOf } from './engine';

export const WORKER_LABEL = 'skillfit.worker';
export const PROCESS_LABEL = 'skillfit.process';
/** A live worker starts a container that it has made, and removes one that has stopped, well within this time. */
const ABANDONED_MS = 10 * 60_000;

/** Where a process id means what it means here. */
function place(): string {
  const [boot, namespace] = ['/proc/sys/kernel/random/boot_id', '/proc/self/ns/pid'];
  return existsSync(boot) ? `${readFileSync(boot, 'utf8').trim()}/${readlinkSync(namespace)}` : hostname();
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}

/** Names, labels and removes one worker's containers, and removes those of dead workers. */
export class Owner {
  private readonly id = randomUUID().slice(0, 13);
  private readonly place = place();
  private readonly inUse = new Set<string>();
  private readonly removals = new Set<Promise<void>>();
  private made = 0;
  readonly labels = { [WORKER_LABEL]: this.id, [PROCESS_LABEL]: `${process.pid}@${this.place}` };

  constructor(private readonly docker: Docker) {}

  /** A container is named before it is made, so that it can be removed even when the engine's answer is lost. */
  claim(): string {
    const name = `skillfit-${this.id}-${(this.made += 1)}`;
    this.inUse.add(name);
    return name;
  }

  /** Never rejects: what cannot be removed now is left to `sweep`. */
  remove(name: string, after?: Promise<unknown>): Promise<void> {
    const removal: Promise<void> = Promise.allSettled([after])
      .then(() => answered(this.docker.getContainer(name).remove({ force: true, v: true }), 120_000))
      .catch(() => undefined)
      .then(() => {
        this.inUse.delete(name);
        this.removals.delete(removal);
      });
    this.removals.add(removal);
    return removal;
  }

  async removeAll(): Promise<void> {
    await Promise.all(this.removals);
    await Promise.all([...this.inUse].map((name) => this.remove(name)));
  }

  async sweep(): Promise<void> {
    try {
      const found = await answered(this.docker.listContainers({ all: true, filters: { label: [WORKER_LABEL] } }));
      for (const container of found) if (await this.isAbandoned(container)) void this.remove(container.Id);
      await Promise.all(this.removals);
    } catch (error) {
      throw engineFault(error);
    }
  }

  private async isAbandoned({ Id, Names, Labels, State, Created }: Docker.ContainerInfo): Promise<boolean> {
    // Labels alone prove nothing: a person's container inherits them from an image of ours.
    const name = Names.map((path) => path.slice(1)).find((it) => it.startsWith(`skillfit-${Labels[WORKER_LABEL]}-`));
    if (!name) return false;
    if (Labels[WORKER_LABEL] === this.id) return !this.inUse.has(name);
    const [pid, where] = (Labels[PROCESS_LABEL] ?? '').split('@');
    if (where === this.place) return !isAlive(Number(pid));
    if (State === 'created') return Date.now() - Created * 1000 > ABANDONED_MS;
    if (State !== 'exited' && State !== 'dead') return false;
    try {
      const { State: state } = await answered(this.docker.getContainer(Id).inspect());
      return Date.now() - Date.parse(state.FinishedAt) > ABANDONED_MS;
    } catch (error) {
      if (statusOf(error) === 404) return false;
      throw error;
    }
  }
}
