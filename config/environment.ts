import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export type Variables = Readonly<Record<string, string | undefined>>;

export interface Environment {
  /** Where state lives. */
  home: string;
  /** A folder, or `s3://bucket/prefix`. */
  store: string;
  /** Downloads that any home may share: fetched sources, agents, Temporal's server. */
  cache: string;
  /** Absent when commands start Temporal's server themselves. */
  temporalAddress: string | undefined;
  /** For names that only a campaign or another tool defines: keys, `passEnv`, Docker's, Temporal's and proxy variables. */
  variables: Variables;
}

export function readEnvironment(variables: Variables = process.env): Environment {
  const home = resolve(variables.SKILLFIT_HOME || '.skillfit');
  return {
    home,
    store: variables.SKILLFIT_STORE || join(home, 'store'),
    cache: resolve(variables.SKILLFIT_CACHE || join(variables.XDG_CACHE_HOME || join(homedir(), '.cache'), 'skillfit')),
    temporalAddress: variables.TEMPORAL_ADDRESS || undefined,
    variables,
  };
}

/** Adds the working folder's `.env` to this process's variables. Those already set win. */
export async function loadDotenv(): Promise<void> {
  if (existsSync('.env')) (await import('dotenv')).config({ quiet: true });
}
