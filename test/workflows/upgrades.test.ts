import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { built } from '../../config/package';
import * as workflows from '../../workflows';
import { Project } from '../support/project';

const fixtures = join(__dirname, '..', 'fixtures');
const recorded = readdirSync(fixtures).filter((name) => name.startsWith('format-'));

beforeAll(() => void Runtime.install({ logger: new DefaultLogger('ERROR') }));

describe.each(recorded)('what %s recorded', (name) => {
  it('replays, for every workflow', async () => {
    const all = Object.entries<{
      events: { workflowExecutionStartedEventAttributes: { workflowType: { name: string } } }[];
    }>(JSON.parse(gunzipSync(readFileSync(join(fixtures, name, 'histories.json.gz'))).toString()));
    const types = all.map(([, { events }]) => events[0].workflowExecutionStartedEventAttributes.workflowType.name);
    expect(new Set(types)).toEqual(new Set(Object.keys(workflows)));
    const results = [];
    const histories = all.map(([workflowId, history]) => ({ workflowId, history }));
    for await (const { error } of Worker.runReplayHistories(
      { workflowBundle: { codePath: built('workflows.bundle.js') } },
      histories,
    ))
      results.push(error);
    expect(results).toEqual(histories.map(() => undefined));
  });

  it('opens whole', async () => {
    await using project = new Project();
    mkdirSync(project.home);
    execFileSync('tar', ['-xzf', join(fixtures, name, 'store.tar.gz'), '-C', project.home]);
    const rows = readFileSync(join(fixtures, name, 'rows.jsonl'), 'utf8')
      .trim()
      .split('\n');
    expect(await project.rows()).toMatchObject(rows.map((row) => JSON.parse(row)));
    expect(await project.status()).toMatchObject({ state: 'done', scored: rows.length });
    expect(JSON.parse(await project.succeed('report', 'campaign', '--json'))).toMatchObject({ damaged: [] });
    await project.succeed('report', 'campaign', '--out', 'report.html');
    await project.succeed('export', 'campaign', '--format', 'atif', '--out', 'trajectories');
  });
});
