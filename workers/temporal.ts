import type { Client } from '@temporalio/client';
import type { Environment } from '../config/environment';
import { InputError, messageOf } from '../config/faults';
import type { OpenClient } from './client';
import { connectionOptionsOf, type ConnectionOptions } from './connection';
import { leaseRunningServer, leaseServer, type Lease, type Notice } from './embedded/lease';
import { RETENTION_DAYS } from './embedded/settings';
import { LOOPBACK } from './embedded/state';

const REMOTE_CONNECT_MS = 5_000;
const EMBEDDED_CONNECT_MS = 60_000;
const NOT_FOUND = 5;

/** An embedded server runs until this, and every other process's, is disposed of. */
export interface TemporalServer extends AsyncDisposable {
  client: Client;
  namespace: string;
  /** For `NativeConnection.connect`. */
  connectionOptions: ConnectionOptions;
  embedded: boolean;
  address: string;
  uiUrl: string | undefined;
}

async function connect(options: ConnectionOptions, namespace: string, timeout: number): Promise<OpenClient> {
  return (await import('./client')).openClient(options, namespace, timeout);
}

async function remote(address: string, { variables }: Environment): Promise<TemporalServer> {
  const connectionOptions = connectionOptionsOf(address, variables);
  const namespace = variables.TEMPORAL_NAMESPACE || 'default';
  const { client, close } = await connect(connectionOptions, namespace, REMOTE_CONNECT_MS).catch((error: unknown) => {
    throw new InputError(
      (error as { code?: unknown }).code === NOT_FOUND
        ? `Temporal at ${address} has no namespace ${namespace}. Create it, or set TEMPORAL_NAMESPACE to one that exists.`
        : `Temporal at ${address} cannot be used (${messageOf(error)}). Check that it runs, and check TEMPORAL_ADDRESS, ` +
            'TEMPORAL_TLS and TEMPORAL_API_KEY. With TEMPORAL_ADDRESS unset, skillfit starts a server itself.',
    );
  });
  return {
    client,
    namespace,
    connectionOptions,
    embedded: false,
    address,
    uiUrl: variables.SKILLFIT_TEMPORAL_UI || undefined,
    [Symbol.asyncDispose]: () => Promise.resolve(close()),
  };
}

async function embedded(lease: Lease): Promise<TemporalServer> {
  const address = `${LOOPBACK}:${lease.ports.grpc}`;
  const connectionOptions = { address, tls: false };
  const namespace = 'default';
  const { client, close } = await connect(connectionOptions, namespace, EMBEDDED_CONNECT_MS).catch((error: unknown) => {
    lease[Symbol.dispose]();
    throw error;
  });
  return {
    client,
    namespace,
    connectionOptions,
    embedded: true,
    address,
    uiUrl: `http://${LOOPBACK}:${lease.ports.ui}`,
    [Symbol.asyncDispose]: () => {
      close();
      return Promise.resolve(lease[Symbol.dispose]());
    },
  };
}

/** The server starts with a retention of one day, and has no flag for it. */
async function lengthenRetention({ client: { workflowService }, namespace }: TemporalServer): Promise<void> {
  const { msToTs } = await import('@temporalio/common');
  const { config } = await workflowService.describeNamespace({ namespace });
  if (Number(config?.workflowExecutionRetentionTtl?.seconds) !== 86_400) return;
  await workflowService.updateNamespace({
    namespace,
    config: { workflowExecutionRetentionTtl: msToTs(RETENTION_DAYS * 86_400_000) },
  });
}

/** The server at `TEMPORAL_ADDRESS`, or else this home's own, which is started if need be. */
export async function connectTemporal(
  environment: Environment,
  { notice }: { notice?: Notice } = {},
): Promise<TemporalServer> {
  if (environment.temporalAddress) return remote(environment.temporalAddress, environment);
  const lease = await leaseServer(environment, { notice, meanwhile: () => void import('./client') });
  const server = await embedded(lease);
  // Of two commands that do this at once one fails, and the other has done it.
  await lengthenRetention(server).catch(() => undefined);
  return server;
}

/** As `connectTemporal`, but undefined where that would start a server. */
export async function findTemporal(environment: Environment): Promise<TemporalServer | undefined> {
  if (environment.temporalAddress) return remote(environment.temporalAddress, environment);
  const lease = await leaseRunningServer(environment);
  return lease && embedded(lease);
}
