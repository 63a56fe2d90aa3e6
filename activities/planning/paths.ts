import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Campaign } from '../../config/campaign';
import { fetchedNames } from '../tasks/fetched';

/** The campaign with its paths taken from `folder`. A folder that has a fetched source's name is written `./name`. */
export function absolute(campaign: Campaign, folder: string): Campaign {
  const path = (written: string): string =>
    resolve(folder, written.replace(/^~(?=\/|$)/, homedir()).replaceAll('\\', '/'));
  const { tasks, skill, arms, sandbox } = campaign;
  return {
    ...campaign,
    tasks: tasks.map((source) => (fetchedNames.includes(source) ? source : path(source))),
    arms: Object.fromEntries(Object.entries(arms).map(([arm, file]) => [arm, path(file)])),
    ...(skill !== undefined && { skill: path(skill) }),
    sandbox: { ...sandbox, ...(sandbox.dockerfile !== undefined && { dockerfile: path(sandbox.dockerfile) }) },
  };
}
