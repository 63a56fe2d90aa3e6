import { access, constants, stat } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import type { Environment } from '../../config/environment';
import { InputError, messageOf } from '../../config/faults';

/** The release of Temporal's command line, which holds its server, that is downloaded when PATH has none. */
export const TEMPORAL_VERSION = '1.7.0';

export const HOW_TO_GET_TEMPORAL =
  "Put Temporal's `temporal` program on PATH (`brew install temporal`, `conda install -c conda-forge temporalio-cli`, " +
  'or see https://docs.temporal.io/cli), or set TEMPORAL_ADDRESS to use a server that is already running.';

const cachedProgram = (cache: string): string => join(cache, `temporal-${TEMPORAL_VERSION}`, 'temporal');

function isProgram(path: string): Promise<boolean> {
  return access(path, constants.X_OK).then(
    async () => (await stat(path)).isFile(),
    () => false,
  );
}

/** Temporal's program from PATH, or from an earlier download. */
export async function findProgram({ variables, cache }: Environment): Promise<string | undefined> {
  const folders = (variables.PATH ?? '').split(delimiter).filter(Boolean);
  for (const path of [...folders.map((folder) => resolve(folder, 'temporal')), cachedProgram(cache)]) {
    if (await isProgram(path)) return path;
  }
  return undefined;
}

export async function obtainProgram(environment: Environment, notice?: (text: string) => void): Promise<string> {
  const found = await findProgram(environment);
  if (found) return found;
  const path = cachedProgram(environment.cache);
  notice?.(`Downloading Temporal's server (release ${TEMPORAL_VERSION} of its command line) to ${path}, once.`);
  try {
    await (await import('./download')).downloadProgram(TEMPORAL_VERSION, path, environment.variables);
  } catch (error) {
    throw new InputError(`Temporal's server could not be downloaded: ${messageOf(error)}. ${HOW_TO_GET_TEMPORAL}`);
  }
  return path;
}
