import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Campaign } from '../../config/campaign';

/** The campaign with its paths taken from `folder`. A bare word that names nothing there is left as a fetched name. */
export function absolute(campaign: Campaign, folder: string): Campaign {
  const path = (written: string): string =>
    resolve(folder, written.replace(/^~(?=\/|$)/, homedir()).replaceAll('\\', '/'));
  const { tasks, skill, arms, sandbox } = campaign;
  return {
    ...campaign,
    tasks: tasks.map((source) => (/^[\w-]+$/.test(source) && !existsSync(path(source)) ? source : path(source))),
    arms: Object.fromEntries(Object.entries(arms).map(([arm, file]) => [arm, path(file)])),
    ...(skill !== undefined && { skill: path(skill) }),
    sandbox: { ...sandbox, ...(sandbox.dockerfile !== undefined && { dockerfile: path(sandbox.dockerfile) }) },
  };
}
