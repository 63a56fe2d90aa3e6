import { LOOPBACK, type Ports } from './state';

/** How long the Web UI shows a campaign that has ended. The store keeps its results for good. */
export const RETENTION_DAYS = 90;

const DYNAMIC_CONFIG: Record<string, boolean | number | string> = {
  'frontend.enableServerVersionCheck': false,
  // With one machine's workers, more partitions only add forwarding and idle polls.
  'matching.numTaskqueueReadPartitions': 1,
  'matching.numTaskqueueWritePartitions': 1,
  // A worker keeps the activities that its workflows start, which saves a write and a trip through the queue for each.
  'system.enableActivityEagerExecution': true,
  // By default no timer fires sooner than a second after it is set.
  'history.timerProcessorMaxTimeShift': '100ms',
};

/** A crash of the process loses nothing. A power cut may lose the last moments, whose results the store still has. */
const PRAGMAS = ['journal_mode=wal', 'synchronous=normal', 'cache_size=-65536', 'wal_autocheckpoint=8000'];

/** Go's collector runs less often, for some 200 MB more. */
export const SERVER_VARIABLES = { GOGC: '400', GOMEMLIMIT: '1500MiB' };

/** Only some releases have these. They keep out the user's own settings, and stop the Web UI calling its makers. */
const WHERE_KNOWN = ['--disable-config-file', '--ui-disable-news-fetch'];

/** `help` is what the program prints about `server start-dev`. */
export function serverArguments(ports: Ports, help: string): string[] {
  return [
    ...['server', 'start-dev', '--log-level', 'error', ...WHERE_KNOWN.filter((flag) => help.includes(flag))],
    ...['--ip', LOOPBACK, '--port', String(ports.grpc), '--ui-port', String(ports.ui)],
    ...['--db-filename', 'temporal.db', ...PRAGMAS.flatMap((pragma) => ['--sqlite-pragma', pragma])],
    ...Object.entries(DYNAMIC_CONFIG).flatMap(([key, value]) => [
      '--dynamic-config-value',
      `${key}=${JSON.stringify(value)}`,
    ]),
  ];
}
