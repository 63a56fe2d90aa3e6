import pino from 'pino';
import { messageOf } from '../config/faults';
import type { RuntimeOptions } from '../workers/runtime';
import { say } from './output';

const KEPT = ['workflowId', 'activityType', 'attempt', 'taskQueue', 'state'];

/** A worker's log, a line for each event. JSON goes to the file, or with none to stderr, as text does. */
export function createLog(format: 'json' | 'text', file?: string): RuntimeOptions['log'] {
  const text = {
    write(line: string): void {
      const { time, level, msg, ...fields } = JSON.parse(line) as Record<string, string>;
      say(
        [time, level, msg, ...Object.entries(fields).map(([key, value]) => `${key}=${JSON.stringify(value)}`)].join(
          ' ',
        ),
      );
    },
  };
  // A full disk holds the campaign, and says so. It must not also end the process through its log.
  const destination =
    format === 'text' ? text : pino.destination(file ?? process.stderr.fd).on('error', () => undefined);
  const logger = pino(
    { base: null, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    destination,
  );
  return (level, message, details) => {
    if (level === 'TRACE' || level === 'DEBUG') return;
    const error = details.error as Error | undefined;
    const fields = Object.fromEntries(KEPT.map((key) => [key, details[key]]));
    logger[level.toLowerCase() as Lowercase<typeof level>](
      { ...fields, error: error && ((level === 'ERROR' && error.stack) || messageOf(error)) },
      message,
    );
  };
}
