import { join } from 'node:path';
import { z } from 'zod';
import { runInstaller } from './installer';
import type { Architecture, Software } from './volume';

const packed = z.tuple([z.object({ filename: z.string(), integrity: z.string() })]);

/** Software that npm ships ready to run, as one package per architecture. The user's own npm configuration applies. */
export function npmPackage(
  name: string,
  version: string,
  builds: Record<Architecture, { name: string; integrity: string }>,
): Software {
  return {
    name,
    version,
    async archive({ architecture, scratch, environment, signal }) {
      const build = builds[architecture];
      const spec = `${build.name}@${version}`;
      const flags = ['--json', '--no-update-notifier', '--cache', join(scratch, 'npm'), '--pack-destination', scratch];
      const [{ filename, integrity }] = packed.parse(
        JSON.parse(await runInstaller('npm', ['pack', spec, ...flags], environment, signal)),
      );
      if (integrity !== build.integrity) throw new Error(`${spec} is not the published package: its checksum differs.`);
      return join(scratch, filename);
    },
  };
}
