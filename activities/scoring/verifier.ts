import { z } from 'zod';
import type { Verdict } from '../../config/records/rollout';
import type { TaskCheck } from '../../config/records/task';
import type { Sandbox, VerifierRun } from '../sandbox/sandbox';

export const MAX_CHECKS = 2000;
export const MAX_CHECK_MESSAGE_CHARS = 2000;

const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
/** What pip, uv, apt, npm, curl and the shell print when an install has failed. */
const FAILED_INSTALL =
  /No matching distribution found|Could not install packages|error: Failed to (fetch|download)|Unable to fetch some archives|Unable to locate package|npm (ERR!|error) (network|code (EAI_AGAIN|ENOTFOUND|ECONNRESET|ETIMEDOUT|E5\d\d))|curl: \((6|28|35)\)|\b(pytest|uvx?): (command )?not found|No module named '?pytest|unrecognized arguments: --ctrf/;
/** A verifier goes on after this, and its tests then fail for want of the package. */
export const FAILED_SYSTEM_INSTALL = /^E: (Unable to fetch some archives|Unable to locate package|Failed to fetch)/m;
/** The last line of pytest or unittest. */
const TESTS_RAN = /\b\d+ (passed|failed)\b.* in \d|^Ran [1-9]\d* tests? in /m;

const rewardFile = z.union([z.number(), z.object({ reward: z.number() }).transform(({ reward }) => reward)]);
const text = z.string().catch('');
const ctrf = z.object({
  results: z.object({ tests: z.array(z.object({ name: text, status: text, message: text, trace: text })) }),
});

function parseJson<T>(schema: z.ZodType<T>, json: string): T | undefined {
  try {
    return schema.parse(JSON.parse(json.trim()));
  } catch {
    return undefined;
  }
}

/** The score, or why there is none. `reward.json` wins over `reward.txt`. */
export function readReward(files: VerifierRun['files']): number | string {
  const name = 'reward.json' in files ? 'reward.json' : 'reward.txt';
  const written = files[name]?.trim();
  if (written === undefined) return 'The verifier wrote no reward file.';
  if (written === '') return `The verifier's ${name} is empty.`;
  const score = name === 'reward.json' ? parseJson(rewardFile, written) : NUMBER.test(written) ? Number(written) : NaN;
  if (score !== undefined && score >= 0 && score <= 1) return Math.abs(score);
  return `The verifier's ${name} holds ${JSON.stringify(written.slice(0, 80))}, which is no reward from 0 to 1.`;
}

/** The tests in the verifier's CTRF reports, or null when it wrote none. */
export function readChecks(files: VerifierRun['files']): Verdict['checks'] | null {
  const reports = Object.entries(files).flatMap(
    ([name, json]) => (name.includes('ctrf') && parseJson(ctrf, json)) || [],
  );
  if (reports.length === 0) return null;
  const checks = reports.flatMap(({ results }) =>
    results.tests.map(({ name, status, message, trace }) => ({
      name: name.slice(0, 500),
      status:
        status === 'passed'
          ? ('passed' as const)
          : /^(skipped|pending)$/.test(status)
            ? ('skipped' as const)
            : ('failed' as const),
      // pytest's reporter gives every failure the same message; the end of the trace says what went wrong.
      message: [message.slice(0, MAX_CHECK_MESSAGE_CHARS / 2), trace.slice(-MAX_CHECK_MESSAGE_CHARS / 2)]
        .join('\n')
        .trim(),
    })),
  );
  // Some verifiers copy their report to a second name.
  return [...new Map(checks.map((check) => [`${check.status} ${check.name}`, check])).values()].slice(0, MAX_CHECKS);
}

/** What a task's check has shown of its verifier. With `reports` it writes one, however little was done. */
export type Expected = Pick<TaskCheck, 'reports'> & Partial<Pick<TaskCheck, 'withoutPackages'>>;

export function verdictOf({ output, timedOut, files }: VerifierRun, { reports, withoutPackages }: Expected): Verdict {
  const checks = readChecks(files);
  const invalid = (problem: string): Verdict => ({ score: null, problem, output, checks: checks ?? [] });
  if (timedOut) return invalid('The verifier ran out of time.');
  const score = readReward(files);
  if (typeof score === 'string') return invalid(score);
  if (score === 0 && !checks?.length) {
    const sign = TESTS_RAN.test(output) ? undefined : FAILED_INSTALL.exec(output)?.[0];
    if (sign)
      return invalid(
        `The verifier's tests never ran: an install failed ("${sign}"). Give it a network, or put its packages in the image.`,
      );
    if (reports && !checks) return invalid("The verifier's tests never ran: it wrote 0 and no test report.");
  }
  if (score < 1 && withoutPackages === false && FAILED_SYSTEM_INSTALL.test(output)) {
    return invalid('The verifier could not install a system package that it installed when the task was checked.');
  }
  return { score, problem: null, output, checks: checks ?? [] };
}

export async function verify(sandbox: Sandbox, expected: Expected): Promise<Verdict> {
  return verdictOf(await sandbox.verify(), expected);
}
