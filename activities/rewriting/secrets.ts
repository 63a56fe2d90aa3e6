import { setImmediate } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Hash } from '../../config/records/format';
import type { Task, TreeFile } from '../../config/records/task';
import { isArchive, unpack } from '../documents/archive';
import { documentText, isDocument } from '../documents/text';
import type { Blobs } from '../store/blobs';
import { filesOf } from '../tree-files';
import { scanTokens, type Token, type Visit } from './tokens';

/** A task whose hidden material has more tokens than this is searched afresh for each revision. */
const MAX_KEPT_TOKENS = 200_000;
const MAX_NESTING = 2;
const SLICE_BYTES = 1 << 17;

interface Material {
  texts: string[];
  files: TreeFile[];
}

interface Known {
  /** Null where there are too many to keep. */
  hidden: Set<Token> | null;
  /** Worked out when a revision first holds a hidden token. Most never do, and the inputs may be large. */
  secret?: Promise<Set<Token>> | undefined;
}

/** In slices that end between tokens, with a turn of the event loop after each: heartbeats share it. */
async function scanBytes(content: Buffer, visit: Visit): Promise<void> {
  for (let from = 0; from < content.length;) {
    const ahead = content.toString('latin1', from + SLICE_BYTES, from + SLICE_BYTES + 1024);
    const to = from + SLICE_BYTES + Math.max(0, ahead.search(/[^\w.,+\\-]|(?<=\.\d+),|$/));
    scanTokens(content.toString('latin1', from, to), visit, true);
    from = to;
    if (from < content.length) await setImmediate();
  }
}

async function scanFile(path: string, content: Buffer, visit: Visit, binary: boolean, depth = 0): Promise<void> {
  scanTokens(path, visit, true);
  if (isDocument(path)) {
    const text = await documentText(path, content);
    if (text !== null) return scanBytes(Buffer.from(text), visit);
  } else if (isArchive(path) && depth < MAX_NESTING) {
    for await (const member of unpack(path, content))
      await scanFile(member.path, member.content, visit, binary, depth + 1);
    return;
  }
  if (binary || !content.subarray(0, 8192).includes(0)) await scanBytes(content, visit);
}

async function materials(blobs: Blobs, task: Task, original: Hash): Promise<{ hidden: Material; open: Material }> {
  const { scoring, solution, environment, inputs, instruction } = task;
  const filesIn = async (trees: (Hash | null)[]): Promise<TreeFile[]> =>
    (await Promise.all(trees.map((tree) => filesOf(blobs, tree)))).flat();
  const open = await filesIn([original, inputs, environment.context]);
  const hidden = await filesIn([scoring.kind === 'verifier' ? scoring.files : null, solution?.files ?? null]);
  const copies = new Set(open.map(({ blob }) => blob));
  const rubric = scoring.kind === 'rubric' ? scoring.rubric : { context: null, items: [] };
  return {
    hidden: {
      texts: [rubric.context ?? '', ...rubric.items.flatMap(({ name, description }) => [name, description])],
      files: hidden.filter(({ blob }) => !copies.has(blob)),
    },
    open: { texts: [instruction, ...Object.entries(environment.variables).flat()], files: open },
  };
}

/** Binary files are passed over: their bytes would make secrets by chance. Null when there are too many tokens. */
async function hiddenTokens(blobs: Blobs, { texts, files }: Material, among?: Set<Token>): Promise<Set<Token> | null> {
  const tokens = new Set<Token>();
  const full = (): boolean => !among && tokens.size > MAX_KEPT_TOKENS;
  const visit: Visit = (token, specific) => {
    if (!specific || full() || (among && !among.has(token)) || tokens.has(token)) return;
    // A copy, since a match would keep the whole slice that it came from in memory.
    tokens.add(typeof token === 'string' ? Buffer.from(token).toString() : token);
  };
  for (const text of texts) scanTokens(text, visit, true);
  for (const { path, blob } of files) if (!full()) await scanFile(path, await blobs.read(blob), visit, false);
  return full() ? null : tokens;
}

async function withoutPublic(blobs: Blobs, { texts, files }: Material, hidden: Set<Token>): Promise<Set<Token>> {
  const secret = new Set(hidden);
  const visit: Visit = (token) => secret.delete(token);
  for (const text of texts) scanTokens(text, visit, true);
  for (const { path, blob } of files) if (secret.size > 0) await scanFile(path, await blobs.read(blob), visit, true);
  return secret;
}

/** Keys are content hashes, so one cache serves every campaign and store. */
const cache = new LRUCache<string, Known, () => Promise<Known>>({
  max: 2000,
  maxSize: 1_000_000,
  sizeCalculation: ({ hidden }) => (hidden?.size ?? 0) + 1,
  ignoreFetchAbort: true,
  fetchMethod: (_key, _stale, { context }) => context(),
});

/** Those of the tokens that are in a task's hidden material and not in its public material. */
export async function secretAmong(
  blobs: Blobs,
  { snapshot, task }: { snapshot: Hash; task: Task },
  original: Hash,
  tokens: Token[],
): Promise<Token[]> {
  if (tokens.length === 0) return [];
  const { hidden, open } = await materials(blobs, task, original);
  const known = await cache.forceFetch(`${snapshot} ${original}`, {
    context: async () => ({ hidden: await hiddenTokens(blobs, hidden) }),
  });
  if (known.hidden === null) {
    const found = await hiddenTokens(blobs, hidden, new Set(tokens));
    return [...(await withoutPublic(blobs, open, found ?? new Set()))];
  }
  if (!tokens.some((token) => known.hidden?.has(token))) return [];
  const secret = await (known.secret ??= withoutPublic(blobs, open, known.hidden).catch((error: unknown) => {
    known.secret = undefined;
    throw error;
  }));
  return tokens.filter((token) => secret.has(token));
}
