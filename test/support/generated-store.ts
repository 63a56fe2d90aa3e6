import pLimit from 'p-limit';
import { seededRandom } from '../../activities/analysis/numbers';
import { CampaignRecords } from '../../activities/store/campaign';
import { cellId, rewriteId } from '../../activities/store/ids';
import type { Store } from '../../activities/store/store';
import { campaign as campaignSchema, type WrittenCampaign } from '../../config/campaign';
import type { Experiment } from '../../config/experiment';
import { FORMAT, type Spend } from '../../config/records/format';
import type { Revision, RewritePlace } from '../../config/records/rewrite';
import { failureModes, type Cell } from '../../config/records/rollout';
import type { Pair } from '../../config/records/task';
import { Writer } from './generated-store-text';

/** A campaign as a finished run would have stored it. Its scores are drawn by lot and mean nothing. */
export interface Generation {
  id?: string;
  experiments: WrittenCampaign['experiments'];
  tasks: number | string[];
  /** By default one executor, `small`, and a rewriter, `big`. */
  models?: Record<string, 'frontier' | 'moderate' | 'weak' | undefined>;
  repeats?: number;
  state?: 'running' | 'done' | 'cancelled';
  /** Null leaves the cell unscored, and undefined unrun. `drawn` is what the lot gave. */
  score?: (cell: Cell, drawn: number) => number | null | undefined;
  seen?: (place: RewritePlace) => boolean;
  /** `realistic`: about 15 steps and 40 kB a rollout, and skills of 8 kB. */
  size?: 'small' | 'realistic';
  /** Goes into every skill, reply and trajectory. */
  text?: string;
  judge?: string;
}

const BENCHMARKS = ['sheets', 'documents', 'projects'];
const TIME = '2027-01-02T03:04:05.000Z';
const spendOf = (calls: number): Spend => ({
  calls,
  usage: { input: 3000 * calls, output: 200 * calls, cacheRead: 2000 * calls, cacheWrite: 0 },
  costUsd: calls / 1024,
});

export async function generateCampaign(store: Store, options: Generation): Promise<CampaignRecords> {
  const { id = 'generated', models = { small: undefined, big: undefined }, text = '', judge } = options;
  const records = new CampaignRecords(store, id);
  const { blobs } = records;
  const random = seededRandom(7);
  const writer = new Writer(random);
  const scale = options.size === 'realistic' ? 1 : 0.12;
  const campaign = campaignSchema.parse({
    name: id,
    models: Object.fromEntries(
      Object.entries(models).map(([name, tier]) => [
        name,
        { model: `${name}-instruct`, tier, params: { temperature: 0.6 } },
      ]),
    ),
    tasks: ['tasks'],
    experiments: options.experiments,
    repeats: options.repeats,
    judge,
  });
  const documents = new Map<string, string>();
  const bundle = async (document: string): Promise<string> => {
    const file = async (path: string, content: string, executable: boolean) =>
      ({ type: 'file', path, executable, size: content.length, blob: await blobs.add(Buffer.from(content)) }) as const;
    const hash = await blobs.addTree([
      await file('tables/SKILL.md', document, false),
      await file('tables/check.sh', 'true\n', true),
    ]);
    documents.set(hash, document);
    return hash;
  };
  const newSkill = () =>
    bundle(`---\nname: tables\ndescription: Works with tables.\n---\n${text}\n${writer.text(8000 * scale)}\n`);
  const shared = campaign.experiments.some(({ kind }) => kind === 'fit') ? await newSkill() : undefined;
  const names = Array.isArray(options.tasks)
    ? options.tasks
    : Array.from({ length: options.tasks }, (_, at) => `task-${at + 1}`);
  const pairs: Pair[] = [];
  for (const [at, task] of names.entries()) {
    const snapshot = await blobs.add(Buffer.from(task));
    pairs.push({
      benchmark: BENCHMARKS[at % 3]!,
      task,
      snapshot,
      skill: shared ?? (await newSkill()),
      scoring: 'verifier',
    });
  }
  const ease = new Map(pairs.map(({ task }) => [task, 0.1 + 0.55 * random()]));

  const rewrite = async (place: RewritePlace, before: string): Promise<Revision> => {
    const id = rewriteId(place);
    const known = await records.rewrites.get(id);
    if (known) return { id, outcome: known.outcome, skill: known.skill, seenTokens: known.seenTokens.length };
    const outcome =
      place.round === 1 || random() < 0.8 ? 'accepted' : writer.pick(['no-change', 'leaked', 'unparseable'] as const);
    const lines = documents.get(before)!.split('\n');
    lines.splice(
      5 + Math.floor(random() * (lines.length - 6)),
      1,
      `## Step ${place.round} (${place.arm})`,
      writer.text(900 * scale),
    );
    const reply = {
      text: `<<<FILE path=tables/SKILL.md>>>\n${lines.join('\n')}<<<END>>>`,
      reasoning: '',
      cutOff: false,
    };
    const evidence = writer.text(8000 * scale);
    const exchange = {
      format: FORMAT,
      prompt: documents.get(before) + evidence,
      evidence,
      shown: [],
      replies: [reply],
    } as const;
    const skill = outcome === 'accepted' ? await bundle(lines.join('\n')) : before;
    const seenTokens = options.seen?.(place) ? ['3878.27'] : [];
    await records.rewrites.put(id, {
      format: FORMAT,
      id,
      request: { place, skill: before, evidence: [] },
      exchange: await blobs.addRecord(exchange),
      spend: spendOf(1),
      servedModel: `${place.rewriter}-0102`,
      endedAt: TIME,
      outcome,
      reason: outcome === 'accepted' ? null : writer.sentence(),
      skill,
      seenTokens,
    });
    return { id, outcome, skill, seenTokens: seenTokens.length };
  };

  const execute = async (cell: Cell, skill: string | null, revision: Revision | null = null): Promise<void> => {
    const tier = { frontier: 0.3, moderate: 0.17, weak: 0.02 }[models[cell.executor] ?? 'weak'];
    const lift = cell.rewriter ? (cell.arm === 'meta' ? 0.08 : 0.025) * Math.sqrt(cell.round) : 0;
    const chance = ease.get(cell.task)! + (skill ? tier : tier / 3) + lift;
    const drawn =
      cell.benchmark === 'projects'
        ? Math.min(1, Math.round(100 * chance * (0.6 + 0.8 * random())) / 100)
        : +(random() < chance);
    const score = options.score ? options.score(cell, drawn) : drawn;
    if (score === undefined) return;
    const steps = Array.from({ length: 3 + random() * 25 * scale }, (_, at) => {
      const failed = random() < 0.2;
      const command = { command: `python3 step_${at}.py --sheet ${cell.task}.xlsx` };
      const call = {
        id: `call-${at}`,
        name: 'bash',
        arguments: command,
        output: text + writer.text(1600 * scale),
        failed,
        exitCode: +failed,
      };
      return {
        at: TIME,
        text: writer.sentence(),
        reasoning: '',
        calls: [call],
        notice: null,
        spend: spendOf(1),
        servedModel: null,
      };
    });
    const checks = ['totals', 'headers', 'dates', 'formulas'].map((name, at) => ({
      name: `test_${name}`,
      status: score === 1 || (at > 0 && random() < 0.6) ? ('passed' as const) : ('failed' as const),
    }));
    const reason = score === null ? 'The verifier wrote no reward file.' : null;
    const prompt = `${writer.text(1000 * scale)}\n${skill ? documents.get(skill) : ''}`;
    const body = {
      format: FORMAT,
      trajectory: {
        agent: { name: 'builtin', version: '1' },
        system: 'Do the task.',
        prompt,
        steps,
        ending: 'finished',
        reason: null,
      },
      verdict: {
        score,
        problem: reason,
        output: writer.text(1500 * scale),
        checks: checks.map((one) => ({ ...one, message: one.status === 'failed' ? writer.sentence() : '' })),
      },
      work: null,
    } as const;
    const id = cellId(cell);
    await records[score === null ? 'unscored' : 'scored'].put(id, {
      format: FORMAT,
      id,
      cell,
      score,
      reason,
      skill,
      revision,
      ending: 'finished',
      body: await blobs.addRecord(body),
      steps: steps.length,
      checks,
      spend: spendOf(steps.length),
      judge: judge ? { model: judge, spend: spendOf(1) } : null,
      servedModels: [`${cell.executor}-0102`],
      restarts: [],
      startedAt: TIME,
      endedAt: TIME,
    });
    if (skill === null || score === null || score === 1 || cell.round > 0) return;
    const label = {
      mode: writer.pick(failureModes),
      step: 1,
      quote: random() < 0.7 ? writer.sentence() : null,
      explanation: writer.sentence(),
    };
    await records.diagnoses.put(id, { format: FORMAT, id, diagnoser: 'big', ...label, spend: spendOf(1) });
  };

  const count = (length: number) => Array.from({ length }, (_, at) => at + 1);
  const study = async (
    experiment: Exclude<Experiment, { kind: 'fit' }>,
    { benchmark, task, skill }: Pair,
    repeat: number,
  ) => {
    for (const executor of experiment.executors) {
      const cell = {
        experiment: experiment.name,
        benchmark,
        task,
        executor,
        rewriter: null,
        arm: 'baseline',
        round: 0,
        repeat,
      };
      if (experiment.kind !== 'adapt') await execute(cell, skill);
      if (experiment.kind === 'evaluate') {
        await execute({ ...cell, arm: 'no-skill' }, null);
        continue;
      }
      const oneShot = experiment.kind === 'adapt';
      const rounds = count(oneShot ? 1 : experiment.rounds);
      for (const round of rounds) await execute({ ...cell, round }, skill);
      for (const named of oneShot ? experiment.rewriters : [experiment.rewriter]) {
        for (const arm of experiment.arms) {
          let current = skill!;
          for (const round of rounds) {
            const revised = { ...cell, rewriter: named === 'self' ? executor : named, arm, round };
            const revision = await rewrite(
              { ...revised, executor: oneShot ? null : executor, tools: 'builtin' },
              current,
            );
            await execute(revised, (current = revision.skill), revision);
          }
        }
      }
    }
  };

  const half = Math.floor(pairs.length / 2);
  const split = { practice: pairs.slice(0, half), heldOut: pairs.slice(half) };
  const fit = async ({ name, executor, rewriter: named, arm, trials }: Extract<Experiment, { kind: 'fit' }>) => {
    const version = { rewriter: named === 'self' ? executor : named, arm, round: 1 };
    const revision = await rewrite(
      { experiment: name, benchmark: null, task: null, executor, tools: 'builtin', ...version, repeat: 1 },
      shared!,
    );
    const versions = [shared!, revision.skill].map((skill, round) => ({ round, skill, rollouts: 0, mean: null }));
    await records.choices.put(name, { format: FORMAT, experiment: name, versions, winner: 1 });
    for (const [at, { benchmark, task }] of pairs.entries()) {
      const phase = at < half ? 'chain' : 'held-out';
      for (const repeat of count(at < half ? 1 : trials)) {
        const cell = {
          experiment: name,
          benchmark,
          task,
          executor,
          rewriter: null,
          arm: 'baseline',
          round: 0,
          repeat,
          phase,
        } as const;
        await execute(cell, shared!);
        await execute({ ...cell, ...version }, revision.skill, revision);
        if (at >= half) await execute({ ...cell, arm: 'no-skill' }, null);
      }
    }
  };

  const splits = Object.fromEntries(
    campaign.experiments.filter(({ kind }) => kind === 'fit').map(({ name }) => [name, split]),
  );
  const prompts = { meta: await blobs.add(Buffer.from('meta')) };
  await records.plan.put({
    format: FORMAT,
    id,
    version: '0.1.0',
    createdAt: TIME,
    campaign,
    pairs,
    leftOut: [],
    prompts,
    splits,
  });
  await records.state.put({
    format: FORMAT,
    state: options.state ?? 'done',
    reason: null,
    startedAt: TIME,
    endedBefore: 0,
    endedAt: null,
    cells: {},
  });
  // One at a time keeps the lot's order, and so the scores, the same on every run. Only large stores trade that for speed.
  const limit = pLimit(options.size === 'realistic' ? 8 : 1);
  for (const experiment of campaign.experiments) {
    if (experiment.kind === 'fit') await fit(experiment);
    else
      await Promise.all(
        pairs.flatMap((pair) => count(campaign.repeats).map((repeat) => limit(study, experiment, pair, repeat))),
      );
  }
  return records;
}
