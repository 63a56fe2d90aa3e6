import { chmodSync, cpSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { built, packageRoot } from '../config/package';

const LAYERS = ['activities', 'client', 'config', 'workers', 'workflows'];

/** Bundling the workflows takes seconds, and the rest of the build a fraction of one. */
function isStale(): boolean {
  const sources = ['package-lock.json', ...readdirSync('workflows').map((file) => join('workflows', file))];
  const changed = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return sources.some((file) => changed(file) >= changed(built('workflows.bundle.js')));
}

async function main(): Promise<void> {
  process.chdir(packageRoot);
  const files = LAYERS.flatMap((layer) =>
    readdirSync(layer, { recursive: true, encoding: 'utf8' }).map((file) => join(layer, file)),
  ).filter((file) => statSync(file).isFile());
  const page = 'activities/report/page/';
  await build({
    entryPoints: files.filter((file) => /(?<!\.d)\.ts$/.test(file) && !file.startsWith(page)),
    outdir: built(),
    outbase: '.',
    format: 'cjs',
    platform: 'node',
    target: 'node20',
    supported: { 'dynamic-import': false },
  });
  for (const file of files.filter((name) => !/\.tsx?$/.test(name) && !name.startsWith(page))) cpSync(file, built(file));
  chmodSync(built('client/cli.js'), 0o755);
  if (files.includes(`${page}main.tsx`))
    await build({
      entryPoints: { report: `${page}main.tsx` },
      outdir: built(),
      bundle: true,
      minify: true,
      legalComments: 'eof',
    });
  if (isStale()) {
    const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
    const { code } = await bundleWorkflowCode({
      workflowsPath: join(packageRoot, 'workflows/index.ts'),
      logger: new DefaultLogger('WARN'),
    });
    writeFileSync(built('workflows.bundle.js'), code);
  }
}

void main();
