import { prompt } from '../../config/prompts';
import type { Toolset } from '../agents/agent';
import { headed, together } from '../asking/clip';
import { fenced } from '../asking/quote';
import { evidenceOf, type Attempt } from './evidence';
import type { ReturnedFile } from './reply';

/** A task beyond the first is shown only where each task can have this much evidence. */
const CHARS_PER_CASE = 1500;

export interface PromptInput {
  cases: { instruction: string; attempt: Attempt | null }[];
  toolset: Toolset;
  shown: ReturnedFile[];
  /** The paths of the bundle's other files. */
  others: string[];
  /** Whether the skill must serve every task of this kind. */
  general: boolean;
}

const MAX_NAMES = 200;

function taskSection({ cases, general }: PromptInput): string[] {
  const authority = 'what is to be done, what may be changed and where the result goes';
  const instructions = cases.map(({ instruction }) => fenced(instruction));
  if (!general) return ['# The task', `This instruction is the authority on ${authority}.`, ...instructions];
  return [
    '# Sample tasks',
    `The skill is used for many tasks like these. In each, the instruction is the authority on ${authority}.`,
    ...instructions.map((instruction, at) => `## Task ${at + 1}\n${instruction}`),
  ];
}

function toolSection({ tools, convention }: Toolset): string[] {
  const lines = tools.map((tool) =>
    'parameters' in tool
      ? `- ${tool.name}: ${tool.description}\n  Parameters: ${JSON.stringify(tool.parameters)}`
      : `- ${tool.name}`,
  );
  return [
    "# The agent's tools",
    lines.join('\n'),
    convention ?? '',
    'The agent can call these and nothing else. The name of a skill, a file or a heading is not a tool.',
  ];
}

/** Files are shown in the form in which they are to come back, which a small model then only has to follow. */
function skillSection({ shown, others }: Pick<PromptInput, 'shown' | 'others'>): string[] {
  const names = others.slice(0, MAX_NAMES).map((path) => `- ${path}`);
  if (others.length > MAX_NAMES) names.push(`- and ${others.length - MAX_NAMES} more`);
  return [
    '# The skill as it stands',
    ...shown.map(({ path, text }) => `<<<FILE path=${path}>>>\n${text.trimEnd()}\n<<<END>>>`),
    names.length > 0 ? `Its other files, not shown here:\n${names.join('\n')}` : '',
  ];
}

function job(general: boolean, evidence: boolean): string {
  return [
    evidence
      ? 'You have seen what the agent did with this skill, and whatever verdict there was on it.'
      : 'No attempt is shown: you have the instruction, the skill and the tools to go on.',
    general
      ? 'Revise the skill so that the agent does better on every task of this kind, most of which you have not seen. ' +
        "Put in nothing that holds for one task alone, such as its file names, paths or values: send the agent to its own task's instruction for those. " +
        'Change only files that are shown in full above, and leave the front matter exactly as it is.'
      : 'Revise the skill so that the agent does better when it next tries this task.',
    'Do not write expected values, or answers to particular checks, into the skill.',
  ].join(' ');
}

function casesThatFit(cases: PromptInput['cases'], chars: number): { cases: PromptInput['cases']; left: number } {
  let left = chars;
  let count = 1;
  for (const { instruction } of cases.slice(1)) {
    if (left - instruction.length < CHARS_PER_CASE * (count + 1)) break;
    left -= instruction.length;
    count += 1;
  }
  return { cases: cases.slice(0, count), left };
}

/** The user prompt, which no arm has a say in, and the part of it that came from rollouts. */
export function userPrompt(input: PromptInput, evidenceChars: number): { prompt: string; evidence: string } {
  const { cases, left } = casesThatFit(input.cases, evidenceChars);
  const attempts = cases.flatMap(({ attempt }, at) => {
    const heading = input.general ? `# The last attempt at task ${at + 1}\n` : '# The last attempt\n';
    return attempt ? [headed(heading, (chars) => evidenceOf(attempt, chars))] : [];
  });
  const evidence = together(attempts, left);
  const sections = [
    ...taskSection({ ...input, cases }),
    ...toolSection(input.toolset),
    ...skillSection(input),
    evidence,
    '# Your job',
    job(input.general, evidence !== ''),
    '# Reply format',
    prompt('reply-format').replace('{{path}}', () => input.shown[0]?.path ?? 'SKILL.md'),
  ];
  return { prompt: sections.filter(Boolean).join('\n\n'), evidence };
}
