/**
 * Records what later releases must still read: a history of each workflow, and a stored campaign. Run it to add a set,
 * after a build and with Docker up; never replace a set that has been released.
 *
 *   node --import tsx test/support/record-fixtures.ts test/fixtures/<name>
 */
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { startEndpoint } from './endpoint';
import { addLine, isRewrite, learner } from './learner';
import { Project } from './project';
import { INSTRUCTION, writeSkill, writeTask } from './tasks';
import { startTemporal } from './temporal';

async function record(folder: string) {
  let refusing = true;
  await using endpoint = await startEndpoint((request) => {
    if (request.model === 'labeller') return 'Why: It wrote capitals.\nMode: IF\nStep: 1\nQuote: none';
    if (!isRewrite(request)) return learner(request);
    if (refusing && request.model === 'big') return { status: 400 };
    return request.raw.includes('Be careful.') ? learner(request) : addLine(request, 'Be careful.');
  });
  await using server = await startTemporal();
  await using project = new Project(server.variables);
  for (const name of ['one', 'two'])
    writeTask(project.path('tasks', name), { 'instruction.md': `${INSTRUCTION} (${name})` });
  writeSkill(project.path('greeting'));
  project.writeCampaign({
    models: Object.fromEntries(
      ['small', 'big', 'labeller'].map((model) => [
        model,
        { model, baseUrl: endpoint.url, price: { input: 1, output: 2 } },
      ]),
    ),
    tasks: ['tasks'],
    skill: 'greeting',
    diagnoser: 'labeller',
    experiments: [
      { kind: 'evaluate', executors: ['small'] },
      { kind: 'adapt', executors: ['small'], rewriters: ['big'] },
      { kind: 'evolve', executors: ['small'], arms: ['meta'], rounds: 2 },
      { kind: 'fit', executor: 'small', trials: 1 },
    ],
  });
  project.start(['worker']);
  await project.run('run', 'campaign.yaml');
  refusing = false;
  await project.succeed('retry', 'campaign');

  const histories: Record<string, unknown> = {};
  for await (const { workflowId } of server.client.workflow.list()) {
    const show = ['workflow', 'show', '--workflow-id', workflowId, '--address', server.address, '--output', 'json'];
    histories[workflowId] = JSON.parse(
      execFileSync('temporal', show, { encoding: 'utf8', maxBuffer: 2 ** 26 }).replaceAll(`@${hostname()}`, '@host'),
    );
  }
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'histories.json.gz'), gzipSync(JSON.stringify(histories)));
  writeFileSync(join(folder, 'rows.jsonl'), await project.succeed('export', 'campaign', '--format', 'jsonl'));
  execFileSync('tar', ['-czf', resolve(folder, 'store.tar.gz'), '-C', project.home, 'store']);
}

void record(process.argv[2]);
