import { Client, Connection, defaultGrpcRetryOptions, makeGrpcRetryInterceptor } from '@temporalio/client';
import type { ConnectionOptions } from './connection';
import { LOOPBACK } from './embedded/state';

/** Longer than the SDK ever waits between two attempts at a call. */
const LAST_RETRY_MS = 15_000;

export interface OpenClient {
  client: Client;
  /** Calls that are under way are not tried again. */
  close: () => void;
}

/** A client of a namespace that is known to exist. */
export async function openClient(
  options: ConnectionOptions,
  namespace: string,
  connectTimeout: number,
): Promise<OpenClient> {
  let closed = false;
  const retries = defaultGrpcRetryOptions();
  const retrying = makeGrpcRetryInterceptor({
    ...retries,
    retryableDecider: (attempt, status) => !closed && retries.retryableDecider(attempt, status),
  });
  const connection = Connection.lazy({
    ...options,
    connectTimeout,
    interceptors: [(settings, next) => retrying(settings, (again) => next(closed ? { ...again, deadline: 0 } : again))],
    // gRPC's own pause between attempts grows to two minutes, and it would send loopback through a proxy.
    channelArgs: {
      'grpc.max_reconnect_backoff_ms': 2_000,
      'grpc.enable_http_proxy': options.address.startsWith(`${LOOPBACK}:`) ? 0 : 1,
    },
  });
  const close = (): void => {
    closed = true;
    // A retry that is already due would throw on a closed channel, from a timer, where nothing can catch it.
    setTimeout(() => void connection.close(), LAST_RETRY_MS).unref();
  };
  try {
    await connection.ensureConnected();
    await connection.withDeadline(Date.now() + connectTimeout, () =>
      connection.workflowService.describeNamespace({ namespace }),
    );
  } catch (error) {
    close();
    throw error;
  }
  return { client: new Client({ connection, namespace }), close };
}
