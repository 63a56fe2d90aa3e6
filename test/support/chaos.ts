import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { seededRandom } from '../../activities/analysis/numbers';
import { rowsOf } from '../../activities/export/rows';
import { readCampaign } from '../../activities/analysis/data';
import { PROCESS_LABEL } from '../../activities/sandbox/owner';
import { CampaignRecords } from '../../activities/store/campaign';
import { openStore } from '../../activities/store/open';
import { readEnvironment } from '../../config/environment';
import { chaosModel, SECRET } from './chaos-model';
import { startEndpoint } from './endpoint';
import { Project, until } from './project';
import { startS3 } from './s3';
import { INSTRUCTION, writeTask } from './tasks';
import { startTemporal } from './temporal';

export interface ChaosSettings {
  seed: number;
  tasks: number;
  rounds: number;
  kills: number;
  outageSeconds: number;
  /** One for each worker: the variables that reach its Docker engine, and how to restart that, where it may be. */
  engines: { variables: Record<string, string>; restart?: () => Promise<void> }[];
  say?: (text: string) => void;
}

/** Runs one `evolve` campaign calmly, and again under faults, on several workers that share Temporal and an S3 store. */
export async function runChaos({
  seed,
  tasks,
  rounds,
  kills,
  outageSeconds,
  engines,
  say = () => undefined,
}: ChaosSettings) {
  await using s3 = await startS3();
  await using temporal = await startTemporal();
  const variables = {
    ...s3.variables,
    ...temporal.variables,
    SKILLFIT_STORE: `${s3.url}/chaos`,
    SKILLFIT_CONTAINERS: '6',
  };
  await using project = new Project(variables);
  const store = await openStore(readEnvironment(variables));
  for (let task = 0; task < tasks; task++) {
    writeTask(project.path('tasks', `task-${task}`), {
      'instruction.md': `${INSTRUCTION} (task ${task})`,
      'tests/expected.txt': SECRET,
    });
  }
  const pids: number[] = [];
  const startWorker = (index: number) => {
    const worker = project.start(['worker'], engines[index]!.variables);
    pids.push(worker.pid);
    return worker;
  };
  const workers = engines.map((_, index) => startWorker(index));
  const total = tasks * (1 + 3 * rounds);

  async function campaign(
    id: string,
    faultShare: number,
    disturb: (records: CampaignRecords, outage: () => Promise<void>) => Promise<void>,
  ) {
    const model = chaosModel(seed, faultShare);
    await using endpoint = await startEndpoint(async (request) => sleep(100, model.script(request)), {
      keepRequests: false,
    });
    project.writeCampaign({
      models: { small: { model: 'scripted', baseUrl: endpoint.url, concurrency: 4 } },
      tasks: ['tasks'],
      experiments: [{ kind: 'evolve', executors: ['small'], rounds }],
    });
    const began = Date.now();
    const records = new CampaignRecords(store, id);
    const outage = () =>
      endpoint
        .stop()
        .then(() => sleep(outageSeconds * 1000))
        .then(() => endpoint.start());
    await Promise.all([project.succeed('run', 'campaign.yaml', '--id', id), disturb(records, outage)]);
    const data = await readCampaign(records);
    const stored = await storedTags(records);
    return {
      cells: rowsOf(data).map(({ task, arm, round, score, skill, rewrite, steps }) => ({
        task,
        arm,
        round,
        score,
        skill,
        rewrite,
        steps,
      })),
      seconds: Math.round((Date.now() - began) / 1000),
      ...model.counts,
      stored: stored.size,
      askedAgain: model.askedAgain(stored),
      startedOver: data.rollouts.filter(({ restarts }) => restarts.length > 0).length,
    };
  }

  const calm = await campaign('calm', 0, async () => undefined);
  say(`The calm run took ${calm.seconds} s.`);
  const random = seededRandom(seed);
  const struck: string[] = [];
  const chaotic = await campaign('chaotic', 0.1, async (records, outage) => {
    const kill = async () => {
      const index = Math.floor(random() * workers.length);
      workers[index]!.kill('SIGKILL');
      await workers[index]!.ended;
      workers[index] = startWorker(index);
    };
    const blows = [
      ...Array.from({ length: kills }, () => ({ name: 'a worker is killed', strike: kill })),
      { name: 'Temporal is killed', strike: () => temporal.crash() },
      { name: 'the endpoint goes down', strike: outage },
      ...engines
        .flatMap(({ restart }) => (restart ? [{ name: 'an engine restarts', strike: restart }] : []))
        .slice(0, 1),
    ];
    const drawn = blows.map((blow) => ({ ...blow, lot: random() })).sort((a, b) => a.lot - b.lot);
    for (const [index, { name, strike }] of drawn.entries()) {
      const due = Math.ceil((0.7 * total * (index + 0.5)) / drawn.length);
      const scored = await until(
        `${due} cells are scored`,
        async () => {
          const { length } = await records.scored.ids();
          return length >= due && length;
        },
        600,
      );
      say(`At ${scored} of ${total} cells ${name}.`);
      if (scored < total) struck.push(name);
      await strike();
    }
  });

  for (const worker of workers) worker.kill('SIGTERM');
  await Promise.all(workers.map(({ ended }) => ended));
  const containersLeft = engines
    .flatMap((engine) =>
      execFileSync('docker', ['ps', '--all', '--format', `{{.Label "${PROCESS_LABEL}"}}`], {
        env: { ...process.env, ...engine.variables },
        encoding: 'utf8',
      }).split('\n'),
    )
    .filter((label) => pids.includes(parseInt(label))).length;
  return { calm, chaotic, struck, containersLeft };
}

async function storedTags(records: CampaignRecords): Promise<Set<string>> {
  const { store, folder } = records;
  const tags = new Set<string>();
  for (const id of await store.list(`${folder}/journals`)) {
    const lines = await Promise.all(
      (await store.list(records.journal(id))).map((line) => store.get(`${records.journal(id)}/${line}`)),
    );
    for (const [tag] of lines.join('').matchAll(/reply-\d+-/g)) tags.add(tag);
  }
  return tags;
}
