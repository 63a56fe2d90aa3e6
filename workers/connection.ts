import { readFileSync } from 'node:fs';
import type { TLSConfig } from '@temporalio/client';
import type { Variables } from '../config/environment';
import { InputError, messageOf } from '../config/faults';

/** What both `Connection.connect` and `NativeConnection.connect` take. */
export interface ConnectionOptions {
  address: string;
  tls?: TLSConfig | boolean;
  apiKey?: string;
  metadata?: Record<string, string>;
}

const HEADER_PREFIX = 'TEMPORAL_GRPC_META_';

function flag(variables: Variables, name: string): boolean | undefined {
  const text = variables[name]?.toLowerCase();
  if (!text) return undefined;
  if (!['true', '1', 'false', '0'].includes(text)) throw new InputError(`${name} must be true or false, not ${text}.`);
  return text === 'true' || text === '1';
}

/** PEM text, from `<name>_DATA` or the file that `<name>_PATH` names. */
function pem(variables: Variables, name: string): Buffer | undefined {
  const { [`${name}_DATA`]: data, [`${name}_PATH`]: path } = variables;
  if (data && path) throw new InputError(`${name}_DATA and ${name}_PATH are both set. Set one of them.`);
  try {
    return path ? readFileSync(path) : data ? Buffer.from(data) : undefined;
  } catch (error) {
    throw new InputError(`${name}_PATH must name a readable file: ${messageOf(error)}.`);
  }
}

function tlsOf(variables: Variables): TLSConfig | boolean {
  const wanted = flag(variables, 'TEMPORAL_TLS');
  if (wanted === false) return false;
  const crt = pem(variables, 'TEMPORAL_TLS_CLIENT_CERT');
  const key = pem(variables, 'TEMPORAL_TLS_CLIENT_KEY');
  if (!crt !== !key) {
    throw new InputError('Set both TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH, or neither.');
  }
  const config: TLSConfig = {
    clientCertPair: crt && key && { crt, key },
    serverRootCACertificate: pem(variables, 'TEMPORAL_TLS_SERVER_CA_CERT'),
    serverNameOverride: variables.TEMPORAL_TLS_SERVER_NAME || undefined,
  };
  return Object.values(config).some(Boolean) ? config : Boolean(wanted ?? variables.TEMPORAL_API_KEY);
}

/** From the variables that Temporal's own command line reads. An API key or any TLS setting turns TLS on. */
export function connectionOptionsOf(address: string, variables: Variables): ConnectionOptions {
  if (address.includes('://')) {
    throw new InputError(`TEMPORAL_ADDRESS must be host:port, such as localhost:7233, not ${address}.`);
  }
  const headers = Object.entries(variables)
    .filter(([name]) => name.startsWith(HEADER_PREFIX))
    .map(([name, value = '']) => [name.slice(HEADER_PREFIX.length).toLowerCase().replaceAll('_', '-'), value] as const);
  return {
    address,
    tls: tlsOf(variables),
    apiKey: variables.TEMPORAL_API_KEY || undefined,
    metadata: Object.fromEntries(headers),
  };
}
