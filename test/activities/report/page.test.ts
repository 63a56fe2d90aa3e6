import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium, type Browser, type Page } from 'playwright-core';
import { buildReport, writeReport } from '../../../activities/report/write';
import { CampaignRecords } from '../../../activities/store/campaign';
import { MemoryStore } from '../../../activities/store/memory';
import { generateCampaign } from '../../support/generated-store';

const MARKUP = '</script><script>console.error("ran")</script><img src=x>';
const folder = mkdtempSync(join(tmpdir(), 'skillfit-report-'));
const store = new MemoryStore();
let browser: Browser;
let campaigns: CampaignRecords[];

beforeAll(async () => {
  browser = await chromium.launch({ executablePath: execFileSync('which', ['chromium']).toString().trim() });
  const executors = ['small', 'big'];
  const experiments = [
    { kind: 'evolve', executors, rounds: 2 },
    { kind: 'adapt', executors },
    { kind: 'evaluate', executors },
  ] as const;
  campaigns = [
    await generateCampaign(store, { experiments: [...experiments], tasks: [MARKUP, 'dates', 'totals'], text: MARKUP }),
    await generateCampaign(store, {
      id: 'fitted',
      experiments: [{ kind: 'fit', executor: 'small', trials: 2 }],
      tasks: 4,
    }),
    await generateCampaign(store, {
      id: 'fresh',
      experiments: [...experiments],
      tasks: 1,
      state: 'running',
      score: () => undefined,
    }),
  ];
  await writeReport(campaigns, join(folder, 'report.html'));
});
afterAll(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true, force: true });
});

async function open(file: string, width = 1280) {
  const page = await browser.newPage({ viewport: { width, height: 800 } });
  const [errors, requests]: string[][] = [[], []];
  page.on('console', (message) => errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(join(folder, file)).href);
  return { page, errors, requests };
}

const follow = (page: Page, name: string | RegExp) => page.getByRole('link', { name }).first().press('Enter');

async function toTrajectory(page: Page) {
  await follow(page, 'See the pairs');
  await follow(page, /, meta, round 1/);
  await follow(page, 'Trajectory');
}

test('the keyboard leads from a verdict to a trajectory, with no error and no request, and markup stays text', async () => {
  const { page, errors, requests } = await open('report.html');
  expect(await page.locator('.verdict').count()).toBe(7);
  await toTrajectory(page);
  expect(await page.locator('.steps .output').first().innerText()).toContain(MARKUP);
  expect(await page.locator('h1').innerText()).toBe(MARKUP);
  await follow(page, 'Skill diff');
  expect(await page.locator('ins').first().innerText()).toBe('## Step 1 (meta)');
  await follow(page, 'Side by side');
  expect(await page.locator('.columns > div').last().innerText()).toContain('## Step 1 (no-meta)');
  await follow(page, 'Rewriter’s reply');
  await page.getByText('<<<FILE path=tables/SKILL.md>>>').waitFor();
  await follow(page, 'Checks');
  await page.getByText(/\d fixed and \d broken, against baseline in round 0/).waitFor();
  expect(errors).toEqual([]);
  expect(requests).toHaveLength(1);
});

test('on a phone nothing widens the page, with every fold open, and the grid filters', async () => {
  const { page, errors } = await open('report.html', 375);
  await page.evaluate(() => document.querySelectorAll('details').forEach((fold) => (fold.open = true)));
  await page.getByText('SHA-256 of each rewriter prompt.').first().waitFor();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  expect(await page.locator('main').innerText()).not.toMatch(/NaN|undefined/);
  await follow(page, 'See the pairs');
  await page.getByLabel('Executor').selectOption('big');
  await page.getByText('3 rows').waitFor();
  await page.getByRole('searchbox').fill('TOT');
  await page.getByText('1 row').waitFor();
  expect(await page.locator('tbody th').innerText()).toMatch(/totals.*big/s);
  expect(errors).toEqual([]);
});

test('a chart saves as an SVG file that has its legend', async () => {
  const { page } = await open('report.html');
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Save as SVG').first().click()]);
  expect(download.suggestedFilename()).toBe('evolve-gain-by-round.svg');
  expect(readFileSync(await download.path(), 'utf8')).toMatch(
    /^<svg xmlns="http:\/\/www.w3.org\/2000\/svg".*>no-meta</s,
  );
});

test('a large report reads its parts from beside it, keeps one edition of them, and says when they are gone', async () => {
  const write = () => buildReport(campaigns.slice(0, 1), join(folder, 'large #1.html'), { cases: 0, transcripts: 0 });
  await write();
  const { beside } = await write();
  expect(readdirSync(beside!)).toHaveLength(1);
  const { page, errors, requests } = await open('large #1.html');
  await toTrajectory(page);
  await page.locator('.steps li').first().waitFor();
  expect(errors).toEqual([]);
  expect(requests.filter((url) => !url.startsWith('file:'))).toEqual([]);
  rmSync(beside!, { recursive: true });
  await page.reload();
  expect(await page.getByRole('alert').innerText()).toContain('not beside the report');
});

test('a writing that fails leaves the last report as it was', async () => {
  const file = join(folder, 'report.html');
  const before = readFileSync(file, 'utf8');
  await expect(writeReport([campaigns[0], new CampaignRecords(store, 'absent')], file)).rejects.toThrow('missing');
  expect(readFileSync(file, 'utf8') === before).toBe(true);
});

test('a damaged trajectory is named, and the report is still written', async () => {
  const {
    store: own,
    id,
    scored,
  } = await generateCampaign(new MemoryStore(), {
    experiments: [{ kind: 'evaluate', executors: ['small'] }],
    tasks: 1,
  });
  const body = (await scored.all()).records[0].body!;
  const key = `blobs/${body.slice(0, 2)}/${body}`;
  await own.put(key, Buffer.from('torn'));
  const { results } = await buildReport([new CampaignRecords(own, id)], join(folder, 'damaged.html'));
  expect(results[0].damaged).toEqual([{ key, problem: 'its content does not match its hash' }]);
});
