import type { Work } from '../../config/records/rollout';
import type { Call, Step, Trajectory } from '../../config/records/trajectory';

/** A line is taken for a quotation of the skill when it shares this many words in a row with it. */
const RUN = 5;
const SHORTEST_LINE = 12;
/** An absolute path, or one from a home or dot folder, down to a skill's own folder. Never a URL or `src/skills/`. */
const SKILL_FOLDER =
  /(?<![\w~./:-])(?:(?:~|\$HOME|\.\w{1,20})?\/(?:[\w.-]{1,40}\/){0,8})skills?(?:\/[\w.-]*|(?![\w.-]))\/?/g;

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];

function runsOf(words: string[]): string[] {
  return words.slice(RUN - 1).map((_, at) => words.slice(at, at + RUN).join(' '));
}

/** Takes out of a text the lines that quote the skill, also where `cat -n` or `grep -n` has numbered them. */
function lineFilter(skill: string, instruction: string): (text: string) => string {
  const marks = (text: string): string[] => [
    ...runsOf(wordsOf(text)),
    ...text.split('\n').map((line) => wordsOf(line.replace(/^\s*\d+/, '')).join(' ')),
  ];
  const known = new Set(marks(skill).filter((mark) => mark.length >= SHORTEST_LINE));
  for (const mark of marks(instruction)) known.delete(mark);
  return (text) =>
    text
      .split('\n')
      .filter((line) => !marks(line).some((mark) => known.has(mark)))
      .join('\n');
}

/**
 * A rollout without what would show a judge the skill or the arm. What the agent delivered, its files and its last
 * reply, keeps every word: taking out what it learnt from the skill would count against the arms that have one.
 */
export function blind(
  instruction: string,
  trajectory: Trajectory,
  work: Work,
): { steps: Step[]; lastReply: string; work: Work } {
  const skill = trajectory.prompt.replace(instruction, '');
  const withoutQuotes = lineFilter(skill, instruction);
  const isTheTasks = (folder: string): boolean => {
    const tail = folder.slice(folder.lastIndexOf('/skill') + 1);
    return instruction.includes(folder) || work.some(({ path }) => path.includes(tail));
  };
  const withoutFolders = (text: string): string =>
    text.replace(SKILL_FOLDER, (folder) => (isTheTasks(folder) ? folder : ''));

  function blindCall(call: Call): Call[] {
    const given = JSON.stringify(call.arguments);
    if (call.name === 'Skill' || (/\bskill\.md\b/i.test(given) && !/\bskill\.md\b/i.test(instruction))) return [];
    const values = Object.entries(call.arguments).map(([name, value]): [string, unknown] => [
      name,
      typeof value === 'string' ? withoutFolders(value) : value,
    ]);
    const usesSkill = values.some(([name, value]) => value !== call.arguments[name]);
    const output = usesSkill ? '[… cut …]' : withoutFolders(withoutQuotes(call.output));
    return [{ ...call, arguments: Object.fromEntries(values), output }];
  }

  const last = trajectory.steps.at(-1);
  const steps = trajectory.steps
    .map((step) => ({
      ...step,
      text: step === last ? '' : withoutFolders(withoutQuotes(step.text)),
      calls: step.calls.flatMap(blindCall),
    }))
    .filter((step) => step.calls.length > 0);
  return {
    steps,
    lastReply: withoutFolders(trajectory.steps.findLast(({ text }) => text.trim() !== '')?.text ?? ''),
    work: work.filter(({ text }) => !(/^\uFEFF?---\s+\w/.test(text) && skill.includes(text.trim()))),
  };
}
