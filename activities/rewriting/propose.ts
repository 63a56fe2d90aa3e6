import { FORMAT, type Hash, type Spend } from '../../config/records/format';
import type { Exchange } from '../../config/records/rewrite';
import type { Task } from '../../config/records/task';
import type { Toolset } from '../agents/agent';
import { ask, saidIn, type Asked } from '../asking/ask';
import type { Model } from '../models/model';
import { totalSpend } from '../models/spend';
import { estimateTokens } from '../models/tokens';
import type { Blobs } from '../store/blobs';
import { MAX_EVIDENCE_CHARS, type Attempt } from './evidence';
import { userPrompt, type PromptInput } from './prompt';
import { parseReply, type Answer } from './reply';
import { openBundle, resolvePath, showBundle } from './shown';

/** Every arm's system prompt is reckoned at the meta-skill's size, so that all arms are shown the same evidence. */
export const SYSTEM_TOKENS = 1000;

export interface ProposeInput {
  blobs: Blobs;
  model: Model;
  /** The arm's prompt. */
  system: string;
  toolset: Toolset;
  skill: Hash;
  /** One case, or under `general` several, the most telling first. */
  cases: { task: Task; rollout: Attempt | null }[];
  general: boolean;
}

/** Asks the rewriter for a revision. An exchange with no replies means that the task and the skill alone are too long. */
export async function propose(
  { blobs, model, system, toolset, skill, cases, general }: ProposeInput,
  signal: AbortSignal,
): Promise<{ exchange: Exchange; spend: Spend; servedModel: string | null }> {
  const bundle = await openBundle(blobs, skill);
  const inputWith = async (linked: boolean): Promise<PromptInput> => ({
    cases: cases.map(({ task, rollout }) => ({ instruction: task.instruction, attempt: rollout })),
    toolset,
    general,
    ...(await showBundle(blobs, bundle, { linked })),
  });
  const askWith = (input: PromptInput): Promise<Asked<Answer>> =>
    ask(
      model,
      {
        system,
        systemTokens: SYSTEM_TOKENS,
        prompt: (chars) => userPrompt(input, chars).prompt,
        materialChars: { least: 0, most: MAX_EVIDENCE_CHARS },
        answerTokens: estimateTokens(input.shown.map(({ text }) => text).join('')),
        read: (said) => parseReply(said, (path) => resolvePath(bundle, path)),
        tries: 2,
      },
      signal,
    );

  let input = await inputWith(general);
  let asked = await askWith(input);
  if ('tooLong' in asked.result && input.shown.length > bundle.documents.length) {
    input = await inputWith(false);
    asked = await askWith(input);
  }
  const { result, replies, materialChars } = asked;
  if ('rejected' in result) throw result.rejected;
  return {
    exchange: {
      format: FORMAT,
      ...userPrompt(input, materialChars),
      shown: input.shown.map(({ path }) => path),
      replies: replies.map((reply) => ({ ...saidIn(reply), reasoning: reply.message.reasoning })),
    },
    spend: totalSpend(replies.map(({ spend }) => spend)),
    servedModel: replies.at(-1)?.servedModel ?? null,
  };
}
