/**
 * Times `skillfit report` and `export` on a generated store of the paper's size, and how soon Chromium shows the report.
 * Run `npm run build` first. Each argument is a multiple of that size: `node --import tsx bench/report.ts 1 10`.
 */
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { FolderStore } from '../activities/store/folder';
import { built } from '../config/package';
import { generateCampaign } from '../test/support/generated-store';

const PAIRS = 103;
const executors = ['a', 'b', 'c', 'd', 'e', 'f', 'g'];

/** The same files as a real store's, without the wait for the disk after each. */
class UnflushedStore extends FolderStore {
  constructor(private readonly folder: string) {
    super(folder);
  }

  override put(key: string, value: Buffer): Promise<void> {
    mkdirSync(dirname(join(this.folder, key)), { recursive: true });
    writeFileSync(join(this.folder, key), value);
    return Promise.resolve();
  }

  override create(key: string, value: Buffer): Promise<boolean> {
    return this.put(key, value).then(() => true);
  }
}

function megabytes(folder: string): number {
  const sizes = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map(
    (name) => statSync(join(folder, name)).size,
  );
  return Math.round(sizes.reduce((total, size) => total + size, 0) / 1e6);
}

async function seconds(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return Math.round((performance.now() - start) / 10) / 100;
}

async function inBrowser(file: string): Promise<object> {
  const browser = await chromium.launch({ executablePath: execFileSync('which', ['chromium']).toString().trim() });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(120_000);
    const usable = await seconds(() =>
      page.goto(pathToFileURL(file).href).then(() => page.waitForSelector('.chart svg')),
    );
    await page.getByText('See the pairs').click();
    await page.locator('a.mark').first().click();
    return { usableSeconds: usable, trajectorySeconds: await seconds(() => page.waitForSelector('.steps li')) };
  } finally {
    await browser.close();
  }
}

async function measure(times: number, home: string): Promise<object> {
  const tasks = Math.round(PAIRS * times);
  await generateCampaign(new UnflushedStore(join(home, 'store')), {
    models: Object.fromEntries(executors.map((name) => [name, 'weak'])),
    experiments: [{ kind: 'evolve', executors }],
    tasks,
    size: 'realistic',
  });
  const file = join(home, 'out', 'report.html');
  const probe = join(home, 'usage.cjs');
  writeFileSync(
    probe,
    `process.on('exit', () => require('fs').writeSync(3, JSON.stringify(process.resourceUsage())));`,
  );
  let usage = {} as NodeJS.ResourceUsage;
  const timed = (...args: string[]): Promise<number> =>
    seconds(() => {
      const run = spawnSync(process.execPath, ['-r', probe, built('client/cli.js'), ...args], {
        env: { ...process.env, SKILLFIT_HOME: home, SKILLFIT_STORE: '' },
        stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
      });
      if (run.status !== 0) throw new Error(`skillfit ${args[0]} failed: ${run.stderr.toString()}`);
      usage = JSON.parse(String(run.output[3])) as NodeJS.ResourceUsage;
    });
  const wallSeconds = await timed('report', 'generated', '--out', file);
  return {
    rollouts: tasks * executors.length * 16,
    storeMb: megabytes(join(home, 'store')),
    wallSeconds,
    cpuSeconds: Math.round((usage.userCPUTime + usage.systemCPUTime) / 1e4) / 100,
    peakMb: Math.round(usage.maxRSS / 1024),
    pageMb: Math.round(statSync(file).size / 1e5) / 10,
    allMb: megabytes(dirname(file)),
    ...(await inBrowser(file)),
    exportSeconds: await timed('export', 'generated', '--format', 'csv'),
    exportPeakMb: Math.round(usage.maxRSS / 1024),
  };
}

async function main(): Promise<void> {
  const multiples = process.argv.slice(2).map(Number);
  for (const times of multiples.length > 0 ? multiples : [1, 10]) {
    const home = mkdtempSync(join(tmpdir(), 'skillfit-report-'));
    try {
      console.log(JSON.stringify(await measure(times, home)));
    } finally {
      rmSync(home, { recursive: true, force: true });
    }
  }
}

void main();
