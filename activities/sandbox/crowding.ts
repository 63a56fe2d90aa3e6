import type Docker from 'dockerode';
import type { Container } from './container';
import { answered } from './engine';
import { Crowded } from './sandbox';

/** Runnable processes for each core, from which on work is markedly slower than on an idle host. */
const CROWDED_LOAD = 1.5;
/** Work that used less of a core than this was waiting for something else, and would have hung on any host. */
const BUSY_SHARE = 0.02;
/** The spans of the kernel's load averages. */
const LOAD_MINUTES = [1, 5, 15];

/** Tells a limit that a container hit by itself from one that its neighbours drove it into. */
export class Crowding {
  private kills = 0;
  private readonly startedAt = Date.now();

  constructor(
    private readonly container: Container,
    private readonly host: { cpus: number; hadOthers(): boolean },
  ) {}

  /** The neighbours that used up the time may have left by now, so this looks back over the container's life. */
  async afterTimeout(what: string, seconds: number): Promise<void> {
    if (!this.host.hadOthers()) return;
    const busy = (await this.stats()).cpu_stats.cpu_usage.total_usage / 1e9 >= Math.max(1, BUSY_SHARE * seconds);
    const averages = (await this.container.step('tell the load', 'echo "$(</proc/loadavg)"')).toString().split(' ');
    const spans = LOAD_MINUTES.filter((minutes) => minutes <= Math.max(1, (Date.now() - this.startedAt) / 60_000));
    const load = Math.max(...averages.slice(0, spans.length).map(Number));
    if (busy && load >= CROWDED_LOAD * this.host.cpus) throw new Crowded(`${what} ran out of time`);
  }

  /** `counters` is the text of the container's control group, whose `oom` counts its own limit alone in version 2. */
  async afterWork(counters: string): Promise<void> {
    const kills = Number(/\boom_kill (\d+)/.exec(counters)?.[1] ?? 0);
    if (kills <= this.kills) return;
    this.kills = kills;
    if (!this.host.hadOthers() || /\boom [1-9]/.test(counters)) return;
    const { max_usage: most = 0, limit } = (await this.stats()).memory_stats;
    if (most < 0.9 * limit) throw new Crowded('A process was killed for want of memory');
  }

  private stats(): Promise<Docker.ContainerStats> {
    return this.container.guard(() => answered(this.container.api.stats({ stream: false, 'one-shot': true })));
  }
}
