/**
 * Gives GEPA the job of an ended `fit` campaign: its models, practice tasks and evidence, and as many practice rollouts
 * as the hungriest of its experiments took.
 * GEPA's best skill then meets that campaign's held-out rollouts of the original. Arguments: the campaign's id and, where
 * the rewriter's `params` hold it to our reply format, another of its models for GEPA to rewrite with.
 */
import { randomUUID } from 'node:crypto';
import { join, posix } from 'node:path';
import { createInterface } from 'node:readline';
import pLimit from 'p-limit';
import { readCampaign } from '../activities/analysis/data';
import { fitResult } from '../activities/analysis/fit';
import { groupsOf } from '../activities/analysis/groups';
import { interval } from '../activities/analysis/interval';
import { mean } from '../activities/analysis/numbers';
import { permutationTest } from '../activities/analysis/permutation';
import { gainText, pText } from '../activities/analysis/wording';
import { skillOf } from '../activities/planning/cells';
import { evidenceOf, MAX_EVIDENCE_CHARS } from '../activities/rewriting/evidence';
import { Running } from '../activities/running';
import { checkTask } from '../activities/scoring/check';
import { verify } from '../activities/scoring/verifier';
import { skillDocuments } from '../activities/skills/bundle';
import { parseSkill } from '../activities/skills/document';
import { Journal } from '../activities/store/journal';
import { MemoryStore } from '../activities/store/memory';
import { print } from '../client/output';
import { storedCampaign } from '../client/stored';
import { modelOf } from '../config/campaign';
import { readEnvironment } from '../config/environment';
import { FORMAT } from '../config/records/format';
import type { Pair } from '../config/records/task';
import { interrupted as signal, runScript } from '../scripts/setup/script';
import { createDependencies } from '../workers/dependencies';
import { Peer } from './peers/peer';

type Asked =
  | { kind: 'roll'; body: string; tasks: number[] }
  | { kind: 'reflect'; prompt: string }
  | { kind: 'done'; body: string };

runScript(async (own) => {
  const records = await storedCampaign(process.argv[2] ?? '');
  const { blobs } = records;
  const data = await readCampaign(records);
  const { campaign } = data.plan;
  const experiment = campaign.experiments.find((one) => one.kind === 'fit');
  if (!experiment) throw new Error('That campaign has no fit experiment.');
  const fitted = fitResult(data, experiment);
  const running = new Running(records, data.plan);
  const practice = await running.half(experiment.name, 'practice');
  const original = skillOf(practice[0]!);
  const document = (await skillDocuments(blobs, original))[0]!;
  const { frontMatter, body } = parseSkill(document.text);

  const dependencies = createDependencies(readEnvironment(), records.store, blobs);
  const { sandboxes, endpoints } = dependencies;
  own({ stop: () => sandboxes.close().then(() => endpoints.close()) });
  const executor = endpoints.model(modelOf(campaign, fitted.executor));
  const rewriter = endpoints.model(modelOf(campaign, process.argv[3] ?? fitted.rewriter));
  const limit = pLimit(executor.spec.concurrency);

  async function roll(pair: Pair, newBody: string): Promise<{ score: number; instruction: string; evidence: string }> {
    const [task, text] = [await running.task(pair), frontMatter + newBody];
    const file = { blob: await blobs.add(Buffer.from(text)), size: Buffer.byteLength(text) };
    const entries = await blobs.readTree(original);
    const skill = await blobs.addTree(entries.map((it) => (it.path === document.path ? { ...it, ...file } : it)));
    const check = await checkTask(dependencies, pair, campaign.sandbox, signal);
    await using sandbox = await sandboxes.open({ task, skill, settings: campaign.sandbox }, signal);
    const agent = await dependencies.agent('builtin');
    const trajectory = await agent.run({
      instruction: task.instruction,
      skills: [{ folder: posix.join(sandbox.skillsFolder, document.folder), text }],
      limits: { steps: campaign.limits.steps, seconds: campaign.limits.seconds ?? task.agent.seconds },
      journal: await Journal.open(new MemoryStore(), randomUUID()),
      waiting: () => undefined,
      model: executor,
      sandbox,
      signal,
    });
    const verdict = await verify(sandbox, check);
    const { score } = verdict;
    if (score === null) throw new Error(`GEPA has no place for an unscored rollout: ${verdict.problem}`);
    const attempt = { score, body: { format: FORMAT, trajectory, verdict, work: null } } as const;
    return { score, instruction: task.instruction, evidence: evidenceOf(attempt, MAX_EVIDENCE_CHARS) };
  }

  const peer = await Peer.install('gepa');
  const gepa = peer.start('python', [join(__dirname, 'peers', 'gepa_skill.py')]);
  const tell = (answer: unknown): boolean => gepa.stdin.write(`${JSON.stringify(answer)}\n`);
  const practised = data.rollouts.filter(({ cell }) => cell.phase !== 'held-out');
  const rollouts = Math.max(...groupsOf(practised, ({ cell }) => [cell.experiment]).map(({ length }) => length));
  tell({ body, tasks: practice.length, rollouts, seed: experiment.seed });
  const spent = { rollouts: 0, rewrites: 0 };
  let best: string | undefined;
  for await (const line of createInterface(gepa.stdout)) {
    const asked = JSON.parse(line) as Asked;
    if (asked.kind === 'roll') {
      spent.rollouts += asked.tasks.length;
      tell(await Promise.all(asked.tasks.map((at) => limit(roll, practice[at]!, asked.body))));
    } else if (asked.kind === 'reflect') {
      spent.rewrites += 1;
      const reply = await rewriter.complete({ system: '', messages: [{ role: 'user', text: asked.prompt }] }, signal);
      tell(reply.message.text);
    } else {
      best = asked.body;
      tell(null);
    }
  }
  if (best === undefined) throw new Error('GEPA ended with no result.');
  print(`${peer.label} was given ${rollouts} rollouts, and took ${spent.rollouts} and ${spent.rewrites} rewrites.`);
  if (best === body) return (print('It kept the original skill.'), 0);

  const tasks = await Promise.all(
    fitted.tasks.map(async (task) => {
      const trials = Array.from({ length: experiment.trials }, () => limit(roll, running.pair(task), best));
      return { revised: (await Promise.all(trials)).map(({ score }) => score), original: task.original.scores };
    }),
  );
  const gain = interval(tasks.map((task) => mean(task.revised) - mean(task.original)));
  const score = mean(tasks.map(({ revised }) => mean(revised)));
  print(`Its best skill:\n${best}\n`);
  print(`Held out: ${score.toFixed(2)}, ${gainText(gain)} over the original, ${pText(permutationTest(tasks).p)}.`);
  return 0;
});
