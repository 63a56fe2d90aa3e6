import { existsSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../../config/faults';
import type { Rubric, Task, TreeEntry } from '../../../config/records/task';
import { isSkillDocument, isSkillFolder } from '../../skills/bundle';
import { checkData, parseData, scalar } from '../data';
import { isInside, type Folder } from '../folder';
import { snapshot, under } from '../snapshot';
import { loadJudged } from './judged';
import type { Layout, LoadContext } from './layout';

const FILE = 'evals.json';

const statement = z.union([z.string(), z.object({ text: z.string() }).transform(({ text }) => text)], 'must be text');
const statements = z.array(statement).nullish();

const entry = z.object({
  prompt: z.string(),
  files: z.array(z.string()).nullish(),
  expectations: statements,
  assertions: statements,
  expected_output: z.string().nullish(),
});
type Entry = z.output<typeof entry>;

/** The rest of an entry is checked as it is loaded, so that a wrong one leaves only itself out. */
const file = z.object({ evals: z.array(z.looseObject({ id: scalar.nullish() })).min(1, 'is empty') });

/** Items are named by number: a rewriter is shown their names, and an expectation may state the answer. */
function rubricOf({ expectations, assertions, expected_output }: Entry): Rubric {
  const expected = expected_output?.trim() || null;
  const checks = [...(expectations ?? []), ...(assertions ?? [])].map((text) => text.trim()).filter(Boolean);
  if (checks.length > 0) {
    const items = checks.map((description, index) => ({ name: `Expectation ${index + 1}`, description, maxScore: 1 }));
    return { context: expected && `Expected output: ${expected}`, items };
  }
  if (expected === null) throw new InputError(`${FILE} gives it neither expectations nor an expected_output.`);
  return { context: null, items: [{ name: 'Expected output', description: expected, maxScore: 1 }] };
}

/** Paths are relative to the skill, or else to `evals/`. `evals/files/a.csv` becomes `inputs/a.csv`. */
async function inputsOf(evals: Folder, files: string[], { blobs }: LoadContext): Promise<TreeEntry[]> {
  const skill = evals.parent;
  const inputs = new Map<string, TreeEntry>();
  for (const written of files) {
    const given = posix.normalize(written.replaceAll('\\', '/'));
    const path = !skill.has(given) && evals.has(given) ? posix.join(evals.name, given) : given;
    const real = skill.locate(path);
    const holds = (name: string): boolean => basename(real) === name || existsSync(join(real, name));
    if (isInside(real, evals.path) || holds(FILE) || holds('criteria.json')) {
      throw new InputError(`files names ${written}, which would show the agent the expectations. Name each input.`);
    }
    if (isSkillDocument(real) && dirname(real) === skill.path) {
      throw new InputError(
        `files names ${written}, which would show the agent the original skill in every arm. Remove it.`,
      );
    }
    const inEvals = path.startsWith(`${evals.name}/`) ? path.slice(evals.name.length + 1) : path;
    for (const input of under(inEvals.replace(/^(files|inputs)(\/|$)/, ''), await snapshot(blobs, skill, path))) {
      if (JSON.stringify(inputs.get(input.path) ?? input) !== JSON.stringify(input)) {
        throw new InputError(`Two of its files would both be inputs/${input.path}. Rename one.`);
      }
      inputs.set(input.path, input);
    }
  }
  return [...inputs.values()];
}

async function load(evals: Folder, written: unknown, context: LoadContext): Promise<Task> {
  const task = checkData(written, entry, FILE);
  const inputs = await inputsOf(evals, task.files ?? [], context);
  const listing = inputs.map(({ path }) => `\n- inputs/${path}`).join('');
  const prompt = task.prompt.trim();
  const skill = evals.parent;
  const parts = {
    instruction: prompt && listing ? `${prompt}\n\nInput files:${listing}` : prompt,
    rubric: rubricOf(task),
    inputs,
    skills: evals.name === 'evals' && isSkillFolder(skill.path) ? await context.sharedSkill(skill, '.') : [],
  };
  return loadJudged(parts, context);
}

/** Anthropic's skill-creator: `<skill>/evals/evals.json`, with one task for each entry. */
export const skillCreator: Layout = {
  claims: (names) => names.has(FILE),
  async tasks(folder) {
    const label = `${folder.path}/${FILE}`;
    const { evals } = parseData(await folder.text(FILE), 'JSON', file, label);
    const names = new Set<string>();
    return evals.map((task, index) => {
      const id = task.id?.trim() || String(index + 1);
      const name = /^\d+$/.test(id) ? `eval-${id}` : id;
      if (names.has(name)) throw new InputError(`${label}: two evals have the id ${id}. Give each its own.`);
      names.add(name);
      return { name, load: (context) => load(folder, task, context) };
    });
  },
};
