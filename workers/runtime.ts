import { makeTelemetryFilterString, Runtime, type Logger, type LogLevel } from '@temporalio/worker';

export interface RuntimeOptions {
  log(level: LogLevel, message: string, details: Record<string, unknown>): void;
  /** `host:port` at which to serve Temporal's Prometheus metrics. */
  metrics?: string;
}

let installed = false;

/** Temporal's runtime is one to a process: the first caller sets it up. Signals are left to the command. */
export function installRuntime(options: RuntimeOptions): void {
  if (installed) return;
  installed = true;
  const at =
    (level: LogLevel) =>
    (message: string, details: Record<string, unknown> = {}) =>
      options.log(level, message, details);
  const logger: Logger = {
    log: (level, message, details) => at(level)(message, details),
    trace: at('TRACE'),
    debug: at('DEBUG'),
    info: at('INFO'),
    warn: at('WARN'),
    error: at('ERROR'),
  };
  Runtime.install({
    logger,
    shutdownSignals: [],
    telemetryOptions: {
      logging: { filter: makeTelemetryFilterString({ core: 'WARN', other: 'ERROR' }), forward: {} },
      ...(options.metrics !== undefined && { metrics: { prometheus: { bindAddress: options.metrics } } }),
    },
  });
}
