import { Crowding } from '../../../activities/sandbox/crowding';
import { Crowded } from '../../../activities/sandbox/sandbox';

// A real host cannot be made to have a given load, or to run out of memory, so these are its answers.
function crowding({ others = true, cpuSeconds = 30, load = '8 1 1', peak = 0 }) {
  const stats = {
    cpu_stats: { cpu_usage: { total_usage: cpuSeconds * 1e9 } },
    memory_stats: { max_usage: peak, limit: 100 },
  };
  const container = {
    guard: (action) => action(),
    api: { stats: async () => stats },
    step: async () => Buffer.from(`${load} 2/300 4711\n`),
  };
  return new Crowding(container, { cpus: 2, hadOthers: () => others });
}

it('blames the host for busy work that ran out of time among others under load', async () => {
  await expect(crowding({}).afterTimeout('A command', 600)).rejects.toThrow(Crowded);
});

it.each([{ others: false }, { cpuSeconds: 0.1 }, { load: '2 8 8' }])(
  'lets a time limit stand with %j',
  async (host) => {
    await expect(crowding(host).afterTimeout('A command', 600)).resolves.toBeUndefined();
  },
);

it('blames a crowd that has left by the time that the limit is reached', async () => {
  jest.useFakeTimers();
  const host = crowding({ load: '1 8 1' });
  jest.advanceTimersByTime(6 * 60_000);
  await expect(host.afterTimeout('A command', 600)).rejects.toThrow(Crowded);
  jest.useRealTimers();
});

it("blames the host for a kill only below the container's own limit", async () => {
  await expect(crowding({ peak: 20 }).afterWork('memory.events oom 0 oom_kill 1')).rejects.toThrow(Crowded);
  await expect(crowding({ peak: 100 }).afterWork('memory.oom_control under_oom 0 oom_kill 1')).resolves.toBeUndefined();
  await expect(crowding({}).afterWork('memory.events oom 1 oom_kill 1')).resolves.toBeUndefined();
});

it('looks at each kill once', async () => {
  const host = crowding({ peak: 20 });
  await host.afterWork('oom 0\noom_kill 0');
  await expect(host.afterWork('oom 0\noom_kill 1')).rejects.toThrow(Crowded);
  await expect(host.afterWork('oom 0\noom_kill 1')).resolves.toBeUndefined();
});
