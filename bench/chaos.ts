/** A campaign of 304 rollouts, run calmly and then under faults. It starts two Docker engines, so it needs root. */
import { isDeepStrictEqual } from 'node:util';
import { provideBaseImage } from '../scripts/setup/base-image';
import { cacheFolder } from '../scripts/setup/cache';
import { engineVariables, startPrivateEngine, type PrivateEngine } from '../scripts/setup/engine';
import { ensureTools } from '../scripts/setup/tools';
import { runChaos } from '../test/support/chaos';

async function main(seed: number): Promise<void> {
  await ensureTools();
  const started: PrivateEngine[] = [];
  try {
    for (const name of ['chaos-a', 'chaos-b']) started.push(await startPrivateEngine(cacheFolder(name)));
    for (const { host } of started) await provideBaseImage(host);
    const engines = started.map((engine) => ({
      variables: engineVariables(engine.host),
      restart: () => engine.restart(),
    }));
    const settings = { seed, tasks: 19, rounds: 5, kills: 10, outageSeconds: 120, engines, say: console.error };
    const { calm, chaotic, struck, containersLeft } = await runChaos(settings);
    const differing = calm.cells.filter((cell, index) => !isDeepStrictEqual(cell, chaotic.cells[index])).length;
    console.table({
      calm: { ...calm, cells: calm.cells.length },
      chaotic: { ...chaotic, cells: chaotic.cells.length },
    });
    console.log(
      `Seed ${seed}: ${struck.length} blows landed, ${differing} cells differ, ${containersLeft} containers are left.`,
    );
    if (differing + containersLeft + chaotic.askedAgain > 0 || struck.length < settings.kills + 3) process.exitCode = 1;
  } finally {
    await Promise.all(started.map((engine) => engine.stop()));
  }
}

void main(Number(process.argv[2] ?? 1));
