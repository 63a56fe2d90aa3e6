import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { FolderStore } from '../../activities/store/folder';
import { generateCampaign } from '../support/generated-store';
import { Project } from '../support/project';

const project = new Project();

beforeAll(async () => {
  const records = await generateCampaign(new FolderStore(join(project.home, 'store')), {
    id: 'campaign',
    experiments: [{ kind: 'evolve', executors: ['small'], rounds: 2 }],
    tasks: ['=1+1', '../up'],
    text: '\u001b[2Jcleared',
    score: ({ arm, task, round }) => (arm === 'no-meta' && round === 2 && task === '../up' ? null : +(arm === 'meta')),
  });
  await records.leftOut.put('x', { format: 1, benchmark: 'sheets', task: 'unbuilt', reason: 'It does not build.' });
  await records.store.put(`${records.folder}/scored/torn.json`, Buffer.from('{'));
});
afterAll(() => project[Symbol.asyncDispose]());

test('report prints the table and the verdict, names what is left out, and writes one file', async () => {
  const text = await project.succeed('report', 'campaign', '--out', 'out/report.html');
  expect(text).toMatch(/small +no-meta +2 +0.00 +0.00 +0.0 .* 1 +1 \/ 0/);
  expect(text).toMatch(/Verdict of evolve: .* was not told apart from the original skill/);
  expect(text).toContain('sheets/unbuilt: It does not build.');
  expect(text).toContain('scored/torn.json');
  expect(readdirSync(project.path('out'))).toEqual(['report.html']);
  expect(JSON.parse(await project.succeed('report', 'campaign', '--json')).cells).toEqual({ scored: 13, unscored: 1 });
});

test('jsonl has a row for each cell, with the fixed columns first', async () => {
  const rows = await project.rows();
  expect(rows).toHaveLength(14);
  expect(Object.keys(rows[0]).slice(0, 19).join(' ')).toBe(
    'experiment benchmark task executor rewriter arm round repeat status score reason skill rewrite seenTokens inputTokens outputTokens costUsd startedAt endedAt',
  );
  expect(rows.at(-1)).toMatchObject({ status: 'unscored', score: null, reason: 'The verifier wrote no reward file.' });
});

test('in CSV a name that looks like a formula stays text, and an unscored cell is blank', async () => {
  const rows = parse(await project.succeed('export', 'campaign', '--format', 'csv'), { columns: true, bom: true });
  expect(rows[0]).toMatchObject({ task: "'=1+1", score: '0' });
  expect(rows.at(-1)).toMatchObject({ score: '' });
});

test('ATIF numbers its steps from 1 and ties each result to its call', async () => {
  await project.succeed('export', 'campaign', '--format', 'atif', '--out', 'atif');
  const files = readdirSync(project.path('atif'));
  const { steps } = JSON.parse(readFileSync(project.path('atif', files[0]), 'utf8'));
  expect(files).toHaveLength(14);
  expect(steps.slice(0, 3)).toMatchObject([
    { step_id: 1, source: 'system' },
    { step_id: 2, source: 'user' },
    {
      step_id: 3,
      source: 'agent',
      tool_calls: [{ tool_call_id: 'call-0' }],
      observation: { results: [{ source_call_id: 'call-0' }] },
    },
  ]);
});

test("a round's skills are written whole, inside the folder, and never over something", async () => {
  const one = [
    'export',
    'campaign',
    '--format',
    'skills',
    '--task',
    '=1+1',
    '--arm',
    'meta',
    '--round',
    '1',
    '--out',
    'one',
  ];
  await project.succeed(...one);
  expect(readFileSync(project.path('one/tables/SKILL.md'), 'utf8')).toContain('## Step 1 (meta)');
  expect(statSync(project.path('one/tables/check.sh')).mode & 0o100).toBe(0o100);
  expect(await project.run(...one)).toMatchObject({ code: 2, stderr: expect.stringContaining('not empty') });
  const folders = (await project.succeed('export', 'campaign', '--format', 'skills')).trim().split('\n');
  expect(folders).toHaveLength(4);
  for (const folder of folders) {
    expect(folder).toMatch(/^campaign-skills\/(sheets|documents)\/[^/]+\/(no-)?meta$/);
    expect(existsSync(project.path(folder, 'tables/SKILL.md'))).toBe(true);
  }
});

test("show leads from the list to a chain's diffs and a rollout's steps, with no escape code", async () => {
  const { stderr } = await project.run('show', 'campaign');
  const suggested = /skillfit (show .*)/.exec(stderr)![1].replaceAll("'", '').split(' ');
  expect(await project.succeed(...suggested)).toContain('+## Step 1 (meta)');
  const steps = await project.succeed(...suggested, '--round', '1');
  expect(steps).toMatch(/Step 1\n.*\n {2}> bash.*python3 step_0.py.*\n {2}\| cleared/);
  expect(await project.run('show', 'campaign', '--arm', 'metta')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('baseline, meta, no-meta'),
  });
});
