import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { InputError } from './faults';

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
  /** The most containers that a worker runs at once. By default it follows the engine's host. */
  containers: number | undefined;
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
    containers: variables.SKILLFIT_CONTAINERS ? count('SKILLFIT_CONTAINERS', variables.SKILLFIT_CONTAINERS) : undefined,
    variables,
  };
}

export function count(name: string, text: string): number {
  if (!/^[1-9]\d*$/.test(text.trim())) throw new InputError(`${name} must be a whole number above 0, and is ${text}.`);
  return Number(text);
}
