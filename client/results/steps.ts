import { argumentsText, callOutcome } from '../../activities/analysis/wording';
import type { RolloutBody } from '../../config/records/rollout';

/** How many lines of an output's head, and of its tail, are shown without `--full`. */
const ENDS = 10;

const indented = (text: string, by: string): string => text.trimEnd().replace(/^/gm, by);

export function stepsText({ trajectory, verdict }: RolloutBody, full: boolean): string {
  const output = (text: string): string => {
    const lines = text.trimEnd().split('\n');
    const cut = lines.length - 2 * ENDS;
    if (!full && cut > 1) lines.splice(ENDS, cut, `… ${cut} more lines, which --full shows`);
    return text && indented(lines.join('\n'), '  | ');
  };
  const steps = trajectory.steps.map(({ text, reasoning, calls, notice }, index) => [
    `Step ${index + 1}`,
    full && reasoning && indented(reasoning, '  (thinking) '),
    text && indented(text, '  '),
    ...calls.flatMap((call) => [
      indented(`${call.name}${call.failed ? ` (${callOutcome(call)})` : ''}: ${argumentsText(call)}`, '  > '),
      output(call.output),
    ]),
    notice && indented(notice, '  (agent) '),
  ]);
  const prompts = full
    ? [
        ['System prompt', output(trajectory.system)],
        ['First prompt', output(trajectory.prompt)],
      ]
    : [];
  const checks = verdict.checks.map(({ name, status, message }) => indented(`${status}: ${name}\n${message}`, '  '));
  return [...prompts, ...steps, ['Verdict', verdict.problem, ...checks, output(verdict.output)]]
    .map((lines) => lines.filter(Boolean).join('\n'))
    .join('\n\n');
}
