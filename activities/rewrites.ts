import { isFault } from '../config/faults';
import { FORMAT } from '../config/records/format';
import {
  exchange,
  type Revision,
  type Rewrite,
  type RewritePlace,
  type RewriteRequest,
} from '../config/records/rewrite';
import { rolloutBody } from '../config/records/rollout';
import type { Pair } from '../config/records/task';
import { toolsetNamed } from './agents';
import type { Work } from './campaigns';
import { skillOf } from './planning/cells';
import { gate } from './rewriting/gate';
import { propose } from './rewriting/propose';
import type { Running } from './running';
import type { CampaignRecords } from './store/campaign';
import { rewriteId } from './store/ids';

type Case = Parameters<typeof propose>[0]['cases'][number];

/** Asks the rewriter, unless it has answered already, and gives the rewrite's id. */
export async function adapt(work: Work, request: RewriteRequest): Promise<string> {
  const { records, plan } = work.running;
  const { blobs } = records;
  const { place, skill } = request;
  const id = rewriteId(place);
  if (await records.proposals.get(id)) return id;
  const general = place.task === null;
  try {
    const proposed = await propose(
      {
        blobs,
        model: await work.journaledModel(place.rewriter, id),
        system: (await blobs.read(plan.prompts[place.arm] ?? '')).toString(),
        toolset: toolsetNamed(place.tools),
        cases: await casesOf(work.running, request),
        skill,
        general,
      },
      work.signal,
    );
    const { spend, servedModel } = proposed;
    const endedAt = new Date().toISOString();
    await records.proposals.create(id, {
      format: FORMAT,
      id,
      request,
      exchange: await blobs.addRecord(proposed.exchange),
      spend,
      servedModel,
      endedAt,
    });
  } catch (error) {
    if (!isFault(error, 'rejected')) throw error;
    await records.failedRewrites.put(id, { format: FORMAT, id, request, reason: error.message });
  }
  return id;
}

/** Takes or refuses a proposal, once. */
export async function gateProposal({ running }: Work, id: string): Promise<Revision> {
  const { records, plan } = running;
  const decided = await records.rewrites.get(id);
  if (decided) return summarise(decided);
  const proposal = await records.proposals.get(id);
  if (!proposal) return (await revisionOf(records, id)).revision;

  const { place, skill } = proposal.request;
  const general = place.task === null;
  const pairs = await pairsAt(running, place);
  const decision = await gate({
    blobs: records.blobs,
    exchange: await records.blobs.readRecord(exchange, proposal.exchange),
    tasks: await Promise.all(pairs.map(async (pair) => ({ snapshot: pair.snapshot, task: await running.task(pair) }))),
    original: pairs.map(skillOf)[0] ?? skill,
    current: skill,
    carried: await carriedInto(records, proposal.request),
    mode: general ? 'strict' : plan.campaign.gate,
    general,
  });
  return summarise(await records.rewrites.create(id, { ...proposal, ...decision }));
}

/** What a rewrite came to. `failure` says why the rewriter's endpoint would not take it. */
export async function revisionOf(
  records: CampaignRecords,
  id: string,
): Promise<{ revision: Revision; failure?: string }> {
  const decided = await records.rewrites.get(id);
  if (decided) return { revision: summarise(decided) };
  const { request, reason } = await records.failedRewrites.require(id);
  const seenTokens = (await carriedInto(records, request)).length;
  return { revision: { id, outcome: null, skill: request.skill, seenTokens }, failure: reason };
}

function summarise({ id, outcome, skill, seenTokens }: Rewrite): Revision {
  return { id, outcome, skill, seenTokens: seenTokens.length };
}

/** The seen tokens in the skill that is being rewritten. */
async function carriedInto(records: CampaignRecords, { place, skill }: RewriteRequest): Promise<string[]> {
  for (let round = place.round - 1; round > 0; round--) {
    const earlier = await records.rewrites.get(rewriteId({ ...place, round }));
    if (earlier?.skill === skill) return earlier.seenTokens;
  }
  return [];
}

/** The tasks that a rewrite is for: its own, or in `fit` the practice tasks. */
async function pairsAt(running: Running, { experiment, benchmark, task }: RewritePlace): Promise<Pair[]> {
  return benchmark === null || task === null
    ? running.half(experiment, 'practice')
    : [running.pair({ benchmark, task })];
}

async function casesOf(running: Running, { place, evidence }: RewriteRequest): Promise<Case[]> {
  const { records } = running;
  if (evidence.length === 0) {
    return Promise.all(
      (await pairsAt(running, place)).map(async (pair) => ({ task: await running.task(pair), rollout: null })),
    );
  }
  return Promise.all(
    evidence.map(async (id) => {
      const { cell, score, body } = (await records.rollout(id)) ?? (await records.scored.require(id));
      const rollout = body === null ? null : { score, body: await records.blobs.readRecord(rolloutBody, body) };
      return { task: await running.task(running.pair(cell)), rollout };
    }),
  );
}
