import type { GateMode } from '../../config/campaign';
import type { Hash } from '../../config/records/format';
import type { Exchange, Outcome } from '../../config/records/rewrite';
import type { Task, TreeEntry, TreeFile } from '../../config/records/task';
import { clip } from '../asking/clip';
import { parseSkill } from '../skills/document';
import type { Blobs } from '../store/blobs';
import { filesOf } from '../tree-files';
import { addedTokens, leakage } from './leakage';
import { whyUnloadable } from './loadability';
import { parseReply, unfenced, type ReturnedFile } from './reply';
import { secretAmong } from './secrets';
import { openBundle, resolvePath } from './shown';
import { knownTokens, type Token } from './tokens';

export interface GateInput {
  blobs: Blobs;
  exchange: Exchange;
  /** The pair's task, or under `general` every practice task. */
  tasks: { snapshot: Hash; task: Task }[];
  /** The pair's own bundle, and the one that the rewriter was shown. */
  original: Hash;
  current: Hash;
  /** The seen tokens that `current` carries. */
  carried: string[];
  mode: GateMode;
  general: boolean;
}

export interface GateResult {
  outcome: Outcome;
  /** Why it was not accepted. It may name secret tokens. */
  reason: string | null;
  /** The bundle to run next. */
  skill: Hash;
  /** The secret tokens that this bundle carries because evidence showed them. */
  seenTokens: string[];
}

async function textOf(blobs: Blobs, file: TreeFile | undefined): Promise<string> {
  return file ? new TextDecoder().decode(await blobs.read(file.blob)) : '';
}

const withLf = (text: string): string => text.replace(/\r\n?/g, '\n');

/** The text that rewriters have put into a bundle. The rest of it is the original's, and so public. */
async function rewrittenText(blobs: Blobs, bundle: Hash, originals: Map<string, TreeFile>): Promise<string> {
  const files = (await filesOf(blobs, bundle)).filter(({ path, blob }) => originals.get(path)?.blob !== blob);
  return (await Promise.all(files.map((file) => textOf(blobs, file)))).join('\n');
}

/** The returned files that differ from the current ones, as they would be stored; or why one of them cannot be. */
async function changes(
  { blobs, exchange, current, mode, general }: GateInput,
  originals: Map<string, TreeFile>,
  returned: ReturnedFile[],
): Promise<ReturnedFile[] | string> {
  const { files, documents } = await openBundle(blobs, current);
  const changed: ReturnedFile[] = [];
  for (const { path, text: written } of returned) {
    if (!files.has(path)) return `${path} is not a file of the skill.`;
    const stored = await textOf(blobs, files.get(path));
    const was = withLf(stored);
    const isSkill = documents.some((document) => document.path === path);
    let text = was.trimStart().startsWith('```') ? written : unfenced(written);
    if (isSkill) text = text.trimStart();
    if (isSkill && general) {
      const { body } = parseSkill(text);
      text = body.trim() && parseSkill(was).frontMatter + body;
    }
    if (text.trim() === was.trim()) continue;
    if (general && !exchange.shown.includes(path)) return `${path} was not shown to the rewriter.`;
    // The last line end is the block's, and does not count towards the limit.
    const problem = whyUnloadable(
      text.trimEnd(),
      withLf(await textOf(blobs, originals.get(path))).trimEnd(),
      isSkill,
      mode,
    );
    if (problem !== null) return `${path} ${problem}`;
    changed.push({ path, text: /^[^\n]*\r\n/.test(stored) ? text.replaceAll('\n', '\r\n') : text });
  }
  return changed;
}

/** The added tokens that are secret in any of the tasks. */
async function secretsIn({ blobs, exchange, tasks, original }: GateInput, added: Token[]): Promise<Token[]> {
  // The names of tools and their parameters are public too, and only the prompt has them.
  const told = knownTokens(exchange.prompt.replace(exchange.evidence, ''));
  const candidates = added.filter((token) => typeof token === 'number' || !told.has(token));
  const secret = new Set<Token>();
  for (const task of tasks) for (const token of await secretAmong(blobs, task, original, candidates)) secret.add(token);
  return [...secret];
}

async function store(blobs: Blobs, current: Hash, changed: ReturnedFile[]): Promise<Hash> {
  const revised = async (entry: TreeEntry): Promise<TreeEntry> => {
    const text = changed.find(({ path }) => path === entry.path)?.text;
    if (text === undefined || entry.type !== 'file') return entry;
    const content = Buffer.from(text);
    return { ...entry, size: content.length, blob: await blobs.add(content) };
  };
  return blobs.addTree(await Promise.all((await blobs.readTree(current)).map(revised)));
}

/** Takes or refuses the rewriter's last reply, whole, and stores the bundle that it takes. */
export async function gate(input: GateInput): Promise<GateResult> {
  const { blobs, exchange, original, current, carried, mode } = input;
  const refuse = (outcome: Outcome, reason: string): GateResult => {
    return { outcome, reason: clip(reason, 1000), skill: current, seenTokens: carried };
  };

  const said = exchange.replies.at(-1);
  if (!said) return refuse('too-long', "The task and the skill alone exceed the rewriter's context window.");
  const bundle = await openBundle(blobs, current);
  const reply = parseReply(said, (path) => resolvePath(bundle, path));
  if ('problem' in reply) return refuse('unparseable', `The reply could not be read. ${reply.problem}`);
  if ('noChange' in reply.value) return refuse('no-change', reply.value.noChange || 'The rewriter gave no reason.');

  const originals = new Map((await filesOf(blobs, original)).map((file) => [file.path, file]));
  const changed = await changes(input, originals, reply.value.files);
  if (typeof changed === 'string') return refuse('unloadable', changed);
  if (changed.length === 0) return refuse('no-change', 'The files came back as they were.');

  const revision = changed.map(({ text }) => text).join('\n');
  const added = addedTokens(revision, await rewrittenText(blobs, current, originals), mode);
  const { leaked, seen } = leakage(await secretsIn(input, added), exchange.evidence, mode);
  if (leaked.length > 0) return refuse('leaked', `It adds what only the hidden material holds: ${leaked.join(', ')}.`);

  const skill = await store(blobs, current, changed);
  const held = new Set([...knownTokens(await rewrittenText(blobs, skill, originals))].map(String));
  const seenTokens = [...new Set([...carried, ...seen.map(String)])].filter((token) => held.has(token)).sort();
  return { outcome: 'accepted', reason: null, skill, seenTokens };
}
