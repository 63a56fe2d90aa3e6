import { homedir } from 'node:os';
import { posix } from 'node:path';
import type { SandboxSettings } from '../../config/campaign';
import type { Variables } from '../../config/environment';
import type { Task } from '../../config/records/task';

const HOST_VARIABLE = /^\$\{(\w+)(?::?-(.*))?\}$/s;

/** A host variable that the campaign does not pass takes its default, or stays unset. */
export function resolveVariables(
  asked: Record<string, string>,
  { passEnv }: SandboxSettings,
  host: Variables,
): string[] {
  return Object.entries(asked).flatMap(([key, written]) => {
    const [, name, fallback] = HOST_VARIABLE.exec(written) ?? [];
    const value = name === undefined ? written : (passEnv.includes(name) && host[name]) || fallback;
    return value === undefined ? [] : [`${key}=${value}`];
  });
}

type HostMount = Task['environment']['host']['mounts'][number];

/** No other host variable is read: its value could reach a task, or a record, as part of a path. */
function hostPath(written: string): string {
  return written
    .replace(/^(~|\$HOME|\$\{HOME(:?-[^}]*)?\})(?=\/|$)/, () => homedir())
    .replace(/\$\{\w+:?-([^}]*)\}/g, '$1');
}

function isGranted({ source }: HostMount, { passMounts }: SandboxSettings): boolean {
  const folder = (path: string): string => posix.join(hostPath(path), '/');
  return passMounts.some((named) => folder(source).startsWith(folder(named)));
}

/** The folders that the task asks for which are, or lie under, one that the campaign names. */
export function grantedMounts({ environment }: Task, settings: SandboxSettings): HostMount[] {
  return environment.host.mounts
    .filter((mount) => isGranted(mount, settings))
    .map((mount) => ({ ...mount, source: posix.normalize(hostPath(mount.source)) }));
}

export interface Networks {
  agent: string;
  /** Those that the container is on for the verifier. */
  verifier: string[];
}

/** With no bridge on the engine, a task's public network is none. A container can never leave or join the host's. */
export function networksOf({ environment }: Task, { network }: SandboxSettings, bridge: boolean): Networks {
  const open = environment.network === 'public';
  const own = open && bridge ? ['bridge'] : [];
  const agent = network ?? own[0] ?? 'none';
  if (agent === 'host') return { agent, verifier: ['host'] };
  const verifier = [...new Set(open && agent !== 'none' ? [agent, ...own] : own)];
  return { agent, verifier: verifier.length > 0 ? verifier : ['none'] };
}

/** For such a container the engine need not set up networking at all, which is a third of the work of starting one. */
export function isOffline({ agent, verifier }: Networks): boolean {
  return [agent, ...verifier].every((name) => name === 'none');
}

/** What the task asks of the host and is not given, each with the way to give it. */
export function withheld(task: Task, settings: SandboxSettings): string[] {
  const { environment, scoring, solution } = task;
  const values = [environment, scoring, solution].flatMap((it) =>
    it && 'variables' in it ? Object.values(it.variables) : [],
  );
  const names = values.flatMap((value) => {
    const [, name, fallback] = HOST_VARIABLE.exec(value) ?? [];
    return name && !fallback && !settings.passEnv.includes(name) ? [name] : [];
  });
  const folders = environment.host.mounts.filter((mount) => !isGranted(mount, settings)).map(({ source }) => source);
  const asks: [boolean, string][] = [
    [names.length > 0, `the host's ${[...new Set(names)].join(', ')}: name it in sandbox.passEnv (--pass-env)`],
    [folders.length > 0, `the host's folder ${folders.join(', ')}: name it in sandbox.passMounts`],
    [environment.host.network && settings.network !== 'host', "the host's network: set sandbox.network to host"],
    [environment.host.privileged && !settings.privileged, 'a privileged container: set sandbox.privileged'],
  ];
  return asks.filter(([missing]) => missing).map(([, what]) => `The task asks for ${what}.`);
}
