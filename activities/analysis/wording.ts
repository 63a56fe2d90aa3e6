import type { Spend } from '../../config/records/format';
import type { Call } from '../../config/records/trajectory';
import type { Comparison } from './comparison';
import type { Side } from './design';
import type { Interval } from './interval';
import type { Needed } from './power';

/** `undecided`: not told apart. `pending`: the rollouts that the verdict needs are not there. */
export type Direction = 'better' | 'worse' | 'undecided' | 'pending';

export const directionNames: Record<Direction, string> = {
  better: 'better',
  worse: 'worse',
  undecided: 'not told apart',
  pending: 'no verdict',
};

export const NONE = '–';

export const whole = (value: number): string => Math.round(value).toLocaleString('en-US');

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${whole(count)} ${count === 1 ? noun : plural}`;
}

export const scoreText = (score: number | null | undefined): string => score?.toFixed(2) ?? NONE;

/** A difference of scores, times 100 and with its sign. */
export function points(gain: number | undefined): string {
  if (gain === undefined) return NONE;
  const size = Math.abs(gain * 100).toFixed(1);
  return size === '0.0' ? size : `${gain < 0 ? '−' : '+'}${size}`;
}

export const range = (found: Interval | null): string =>
  found ? `${points(found.low)} to ${points(found.high)}` : NONE;

export const gainText = (found: Interval): string => `${points(found.gain)} points (95% interval ${range(found)})`;

export const pText = (p: number): string => (p < 0.0001 ? 'p < 0.0001' : `p = ${p.toFixed(p < 0.1 ? 4 : 2)}`);

/** Those of the arm, then those of what it is compared with. */
export const unscoredText = ({ unscored }: Comparison): string => `${unscored.arm} / ${unscored.reference}`;

export function usd(cost: number | null): string {
  if (cost === null) return 'unknown';
  return `$${cost > 0 && cost < 0.1 ? Number(cost.toPrecision(2)).toFixed(1 - Math.floor(Math.log10(cost))) : cost.toFixed(2)}`;
}

export const tokensText = ({ usage }: Pick<Spend, 'usage'>): string =>
  usage ? `${whole(usage.input)} in, ${whole(usage.output)} out` : 'unknown';

/** A side as a table names it. */
export function sideName({ arm, rewriter }: Side): string {
  return rewriter === null || rewriter === 'self' ? arm : `${arm} by ${rewriter}`;
}

/** A side as a sentence names it. */
export function sidePhrase({ arm, rewriter }: Side): string {
  if (rewriter === null) return arm === 'no-skill' ? 'no skill' : 'the original skill';
  return `the skill ${rewriter === 'self' ? 'self-rewritten' : `rewritten by ${rewriter}`} under ${arm}`;
}

export function comparedAs(direction: Direction): string {
  return direction === 'better' || direction === 'worse' ? `did ${direction} than` : 'was not told apart from';
}

/** `has` is what the experiment ran with. */
export function neededText(need: Needed, has: { tasks: number; repeats: number }, repeat: string): string {
  const aim = `a difference of ${Math.round(need.aim * 100)} points`;
  if (need.tasks === has.tasks) return `This many rollouts would most likely have shown ${aim}.`;
  if (need.tasks === null) return `No campaign within reach would show ${aim}.`;
  const tasks = `To show ${aim} would take about ${counted(Number((need.tasks - has.tasks).toPrecision(2)), 'more task')}`;
  return need.repeats === null
    ? `${tasks}; more ${repeat}s alone would not do.`
    : `${tasks}, or at least ${counted(Math.max(need.repeats, has.repeats + 1), repeat)} in place of ${has.repeats}.`;
}

/** A tool call's arguments as a person would read them: a lone one bare, and text with its own line breaks. */
export function argumentsText(call: Call): string {
  const entries = Object.entries(call.arguments);
  const textOf = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
  return entries.map(([name, value]) => (entries.length > 1 ? `${name}: ` : '') + textOf(value)).join('\n');
}

export function callOutcome({ failed, exitCode }: Call): string {
  return failed ? `failed${exitCode ? `, exit ${exitCode}` : ''}` : '';
}
