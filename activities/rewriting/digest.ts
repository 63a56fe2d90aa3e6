import type { Call, Step, Trajectory } from '../../config/records/trajectory';
import { clip } from '../asking/clip';

/** The most characters shown of each message, argument and output: the widest at which all steps fit. */
const WIDTHS = [4000, 1500, 600, 240];
const LAST_STEPS = 3;

const gap = (from: number, to: number): string => (from === to ? `[Step ${from} cut]` : `[Steps ${from} to ${to} cut]`);

/** Indented, so that no output can pass for a step. */
const field = (label: string, text: string, width: number): string =>
  `  ${label}: ${clip(text.trim(), width).replaceAll('\n', '\n    ')}`;

function callLines(call: Call, width: number): string[] {
  const status = `${call.failed ? 'FAILED' : 'result'}${call.exitCode ? ` (exit ${call.exitCode})` : ''}`;
  return [
    field('calls', call.name, 100),
    ...Object.entries(call.arguments).map(([name, value]) =>
      field(clip(name, 60), typeof value === 'string' ? value : JSON.stringify(value), width),
    ),
    field(status, call.output || '(no output)', width),
  ];
}

const failed = (step: Step): boolean => step.calls.some((call) => call.failed);

function stepText(step: Step, number: number, width: number): string {
  return [
    `Step ${number}${failed(step) ? ' (failed)' : ''}`,
    ...(step.text.trim() ? [field('says', step.text, width)] : []),
    ...step.calls.flatMap((call) => callLines(call, width)),
    ...(step.notice ? [field('is told', step.notice, width)] : []),
  ].join('\n');
}

/** The first failed step and the last steps, shortened if need be; then whole steps from both ends inwards. */
function select(texts: string[], firstFailed: number, room: number): Map<number, string> {
  const needed = [...texts.entries()].filter(([at]) => at === firstFailed || at >= texts.length - LAST_STEPS);
  const kept = new Map(needed.map(([at, text]) => [at, clip(text, Math.floor(room / needed.length) - 1)]));
  let left = room - [...kept.values()].reduce((sum, text) => sum + text.length + 1, 0);
  for (let turn = 0; turn < texts.length; turn++) {
    const at = turn % 2 === 0 ? turn / 2 : texts.length - (turn + 1) / 2;
    const text = texts[at] ?? '';
    if (kept.has(at)) continue;
    left -= text.length + 1;
    if (left < 0) break;
    kept.set(at, text);
  }
  return kept;
}

/** A rollout step by step, in at most `maxChars`. It says what it cut. The first prompt and the thinking are left out. */
export function digest({ steps, reason }: Pick<Trajectory, 'steps' | 'reason'>, maxChars: number): string {
  const ending = reason === null ? 'The agent ended its turn.' : `Stopped: ${clip(reason, 200)}`;
  let texts: string[] = [];
  for (const width of WIDTHS) {
    texts = steps.map((step, at) => stepText(step, at + 1, width));
    if (texts.reduce((sum, text) => sum + text.length + 1, ending.length) <= maxChars) {
      return [...texts, ending].join('\n');
    }
  }
  const twoGaps = 2 * (gap(steps.length, steps.length + 1).length + 1);
  const kept = select(texts, steps.findIndex(failed), maxChars - ending.length - twoGaps);
  const lines: string[] = [];
  let next = 0;
  for (const [at, text] of [...kept].sort(([a], [b]) => a - b)) {
    if (at > next) lines.push(gap(next + 1, at));
    lines.push(text);
    next = at + 1;
  }
  return clip([...lines, ending].join('\n'), maxChars);
}
