import type { RolloutBody, Verdict } from '../../config/records/rollout';
import { clip, headed, together, type Elastic } from '../asking/clip';
import { digest } from './digest';

/** The most evidence that a prompt holds, however large the model's window. */
export const MAX_EVIDENCE_CHARS = 60_000;
const MAX_OUTPUT_CHARS = 12_000;
const MAX_MESSAGE_CHARS = 1500;

export interface Attempt {
  score: number | null;
  body: RolloutBody;
}

function outcome(score: number | null): string {
  if (score === null) return 'no verdict';
  if (score === 1) return 'passed';
  if (score === 0) return 'failed';
  return `partial, with a score of ${Math.min(0.999, Number(score.toPrecision(3)))} out of 1`;
}

function checkList(checks: Verdict['checks'], status: 'failed' | 'passed'): Elastic {
  const lines = checks
    .filter((check) => check.status === status)
    .map(({ name, message }) => `- ${name}${message && `: ${clip(message, MAX_MESSAGE_CHARS)}`}`);
  const text = lines.join('\n');
  return headed(`Checks that ${status}:`, (maxChars) => clip(text, maxChars));
}

/** What a rollout shows, in at most `maxChars`. The verdict is the only way in for anything from hidden material. */
export function evidenceOf({ score, body: { trajectory, verdict } }: Attempt, maxChars: number): string {
  const steps = headed('What the agent did:', (chars) => digest(trajectory, chars));
  const verifier: Elastic[] = [
    checkList(verdict.checks, 'failed'),
    checkList(verdict.checks, 'passed'),
    headed("The verifier's output:", (chars) => clip(verdict.output.trim(), Math.min(chars, MAX_OUTPUT_CHARS))),
  ];
  const parts: Elastic[] = [(chars) => clip(`Outcome: ${outcome(score)}.`, chars), steps];
  return together(score === null ? parts : [...parts, (chars) => together(verifier, chars)], maxChars);
}
