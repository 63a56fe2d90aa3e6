import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { cpus, loadavg, release, totalmem, type } from 'node:os';
import { join } from 'node:path';
import { Argument, Command } from 'commander';
import { numberFlag } from '../client/command';
import { print, printJson, table } from '../client/output';
import { messageOf } from '../config/faults';
import { packageRoot, version } from '../config/package';
import { cacheFolder } from '../scripts/setup/cache';
import { attach } from '../scripts/setup/commands';
import { ensurePrograms } from '../scripts/setup/conda';
import { ensureDocker } from '../scripts/setup/docker';
import { interrupted, runScript, say } from '../scripts/setup/script';
import { install } from './install';
import type { Bench, Figure, Measure } from './measure';
import { outputOf } from './output';
import { Workspace } from './workspace';

const MEASURES = [
  'start',
  'tool-call',
  'evolve',
  'busy',
  'rollouts',
  'agents',
  'commands',
  'cache',
  'paper',
  'tenfold',
];

/** Simulations and trials with output of their own. They run only when named. */
const SCRIPTS = ['chaos', 'fit', 'report', 'statistics'];

const program = new Command('npm run bench --')
  .description('Measures skillfit through its installed command. Run it on a machine that is otherwise idle.')
  .addArgument(
    new Argument('[measures...]', `by default, all but ${SCRIPTS.join(', ')}`).choices([...MEASURES, ...SCRIPTS]),
  )
  .option('--size <factor>', 'scales the work; the targets are for 1', numberFlag, 1)
  .option('--checkout', "use this checkout's dist/ as it is, and install nothing")
  .option('--json', 'print the figures as JSON')
  .parse();
const { size, checkout, json } = program.opts<{ size: number; checkout?: boolean; json?: boolean }>();

async function conditions(): Promise<Record<string, string>> {
  return {
    skillfit: `${version}, ${checkout ? 'from the checkout' : 'installed from its package'}`,
    Node: process.versions.node,
    Docker: (await outputOf('docker', ['version', '--format', '{{.Server.Version}}'])).trim(),
    Temporal: (await outputOf('temporal', ['--version'])).trim(),
    System: `${type()} ${release()}`,
    Hardware: `${cpus().length} × ${cpus()[0]?.model}, ${(totalmem() / 1e9).toFixed(1)} GB`,
    'Load at the start': String(loadavg()[0]),
    Size: String(size),
    Date: new Date().toISOString(),
  };
}

function row({ name, value, unit, atLeast, atMost, note = '' }: Figure): string[] {
  const target = atLeast !== undefined ? `≥ ${atLeast}` : atMost !== undefined ? `≤ ${atMost}` : '';
  if (value === null) return [name, 'not measured', target, note];
  const met = value >= (atLeast ?? -Infinity) && value <= (atMost ?? Infinity);
  const verdict = target && size >= 1 ? (met ? ', met' : ', MISSED') : '';
  return [name, `${value >= 100 ? Math.round(value) : Number(value.toPrecision(3))} ${unit}`, target + verdict, note];
}

runScript(async (own) => {
  for (const name of program.args.filter((given) => SCRIPTS.includes(given))) {
    const code = await attach(process.execPath, ['--import', 'tsx', join(__dirname, `${name}.ts`)]);
    if (code !== 0) return code;
  }
  const measures = program.args.length > 0 ? program.args.filter((given) => MEASURES.includes(given)) : MEASURES;
  if (measures.length === 0) return 0;

  await ensurePrograms(['temporal']);
  own(await ensureDocker());
  // Not the temporary folder, which may lie in memory and make every flush free.
  const scratch = mkdtempSync(join(cacheFolder('bench'), 'run-'));
  own({ stop: () => rm(scratch, { recursive: true, force: true }) });
  const about = await conditions();
  const installed = checkout ? packageRoot : await install(scratch);
  const bench: Bench = {
    installed,
    scaled: (usual, least = 1) => Math.max(least, Math.round(usual * size)),
    workspace: () => new Workspace(scratch, installed),
  };
  if (!json) for (const [name, value] of Object.entries(about)) print(`${name}: ${value}`);

  const figures: Record<string, Figure[]> = {};
  const failures: Record<string, string> = {};
  for (const name of measures) {
    say(`measuring ${name}`);
    try {
      const { measure } = (await import(`./measures/${name}.ts`)) as { measure: Measure };
      figures[name] = await measure(bench);
      if (!json) print(`\n${table([name, 'Figure', 'Target', ''], figures[name].map(row))}`);
    } catch (error) {
      interrupted.throwIfAborted();
      failures[name] = messageOf(error);
      say(`${name} failed: ${failures[name]}`);
    }
  }
  if (json) printJson({ about, figures, failures });
  return Object.keys(failures).length === 0 ? 0 : 1;
});
