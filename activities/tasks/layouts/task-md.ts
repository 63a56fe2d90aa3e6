import { z } from 'zod';
import { InputError } from '../../../config/faults';
import { splitFrontMatter } from '../../skills/document';
import { parseData } from '../data';
import type { Folder } from '../folder';
import { oneTask, type Layout } from './layout';
import { refuseFeatures, requireSupported, settings } from './settings';
import { loadVerified } from './verified';

const label = 'task.md';
const RESERVED_HEADING = /^##[ \t]+(prompt|user-persona|(?:role|scene):\S+)[ \t]*$/im;

const present = z.unknown().optional();
const interaction = z.object({
  agents: present,
  scenes: present,
  user: present,
  benchflow: z.object({ agent_policy: present, runtime_policy: present }).nullish(),
});

const strategies = z.object({
  verifier: z
    .object({
      default_strategy: z.string().optional(),
      strategies: z.record(z.string(), z.object({ type: z.string(), command: z.string().optional() })).default({}),
    })
    .prefault({}),
});

/** `verifier.md` may choose another way to score than running `test.sh`. */
async function requireScript(folder: Folder, path: string): Promise<void> {
  if (!folder.has(path)) return;
  const { verifier } = parseData(splitFrontMatter(await folder.text(path)).yaml ?? '', 'YAML', strategies, path);
  const chosen = verifier.strategies[verifier.default_strategy ?? Object.keys(verifier.strategies)[0] ?? ''];
  const { type, command = 'test.sh' } = chosen ?? { type: 'script' };
  refuseFeatures(path, {
    [`the strategy ${type}`]: type !== 'script',
    [`the command ${command}`]: !/^(bash )?(\.\/)?test\.sh$/.test(command),
  });
}

/** SkillsBench 1.1 and later: `task.md`, `environment/`, `verifier/` and `oracle/`. */
export const taskMd: Layout = {
  claims: (names) =>
    names.has(label) &&
    (names.has('verifier') ||
      (!['task.toml', 'criteria.json', 'rubrics'].some((name) => names.has(name)) &&
        (names.has('tests') || names.has('environment')))),
  tasks: oneTask(async (folder, context) => {
    const { yaml, body } = splitFrontMatter(await folder.text(label));
    if (yaml === null) throw new InputError(`${label} must open with front matter between two lines of ---.`);
    // The blank line stands for the opening `---`, so that messages count lines as the file does.
    const read = parseData(`\n${yaml}`, 'YAML', settings, label);
    requireSupported(read, label);
    const { agents, scenes, user, benchflow } = parseData(yaml, 'YAML', interaction, label);
    const [before = '', ...sections] = body.split(RESERVED_HEADING);
    const headings = sections.filter((_, index) => index % 2 === 0).map((heading) => heading.toLowerCase());
    refuseFeatures(label, {
      'several agents or scenes, or a simulated user':
        agents ?? scenes ?? user ?? (folder.has('prompts') || headings.some((heading) => heading !== 'prompt')),
      'benchflow.agent_policy': benchflow?.agent_policy,
      'benchflow.runtime_policy': benchflow?.runtime_policy,
    });
    const tests = folder.has('verifier') || !folder.has('tests') ? 'verifier' : 'tests';
    const solution = folder.has('oracle') ? 'oracle' : 'solution';
    await requireScript(folder, `${tests}/verifier.md`);
    return loadVerified(
      folder,
      { settings: read, label, instruction: sections[1] ?? before, tests, solution },
      context,
    );
  }),
};
