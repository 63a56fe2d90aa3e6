import { posix } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../../config/faults';
import type { Task } from '../../../config/records/task';
import { parseData, scalar } from '../data';
import type { Folder } from '../folder';
import { memorySize, refuseFeatures } from './settings';

/** Harbor reads this name alone. A `docker-compose.yml` is one of the task's files. */
const FILE = 'environment/docker-compose.yaml';

/** What Harbor itself passes to a compose file. The log folders, which every container has anyway, are left out. */
const PROVIDED: Record<string, string> = { CONTEXT_DIR: '.', TEST_DIR: '/tests', NETWORK_MODE: 'bridge' };
const LOG_FOLDER = /^\$\{?HOST_\w+_PATH\b/;
const VARIABLE = /\$(?:\$|(\w+)|\{(\w+)(?:(:?[-?])([^${}]*))?\})/g;
const ONE_VARIABLE = new RegExp(`^${VARIABLE.source}$`);
/** Keys that make no difference to a lone container. */
const HARMLESS =
  /^(x-.*|container_name|expose|init|labels|logging|networks|ports|pull_policy|restart|stdin_open|stop_grace_period|tty)$/;

const volume = z.union([
  z.string().transform((text) => {
    const [source = '', target, mode = ''] = text.match(/(?:\$\{[^${}]*\}|[^:])+/g) ?? [];
    const readOnly = mode.split(',').includes('ro');
    return target === undefined ? { source: '', target: source, readOnly } : { source, target, readOnly };
  }),
  z
    .object({ source: z.string().default(''), target: z.string(), read_only: z.boolean().default(false) })
    .transform(({ source, target, read_only }) => ({ source, target, readOnly: read_only })),
]);

const build = z.looseObject({ context: z.string().default('.'), dockerfile: z.string().default('Dockerfile') });

const main = z.looseObject({
  build: z.preprocess((value) => (typeof value === 'string' ? { context: value } : value), build.optional()),
  image: z.string().optional(),
  command: z.union([z.string(), z.array(scalar).transform((words) => words.join(' '))]).optional(),
  environment: z
    .union([
      z.array(z.string()).transform((lines) => lines.map((line) => line.split(/=([^]*)/))),
      z.record(z.string(), scalar.nullable()).transform((values) => Object.entries(values)),
    ])
    .default([]),
  volumes: z.array(volume).default([]),
  network_mode: z.string().default('bridge'),
  privileged: z.boolean().default(false),
  working_dir: z.string().optional(),
  user: scalar.optional(),
  deploy: z
    .object({
      resources: z
        .object({
          limits: z.object({ cpus: scalar.optional(), memory: scalar.optional() }).optional(),
          reservations: z.object({ devices: z.unknown().optional() }).optional(),
        })
        .optional(),
    })
    .optional(),
});

const file = z.object({
  services: z.looseObject({ main: z.preprocess((value) => value ?? {}, main) }).prefault({ main: {} }),
  include: z.unknown().optional(),
});

/** Fills in what Harbor provides, and defaults. Variables of the host stay as they are. */
function interpolate(text: string): string {
  return text.replace(VARIABLE, (whole, bare?: string, braced?: string, operator?: string, fallback?: string) => {
    if (whole === '$$') return '$';
    return PROVIDED[bare ?? braced ?? ''] ?? (operator?.endsWith('-') ? (fallback ?? '') : whole);
  });
}

/** In compose, unlike in `task.toml`, a variable that is not set is empty, unless it is marked with `?`. */
function variableValue(name: string, value: string | null | undefined): string {
  if (value === null || value === undefined) return `\${${name}:-}`;
  const [, bare, braced, operator, fallback = ''] = ONE_VARIABLE.exec(value) ?? [];
  const asked = bare ?? braced;
  if (asked !== undefined)
    return PROVIDED[asked] ?? (operator?.endsWith('?') ? `\${${asked}}` : `\${${asked}:-${fallback}}`);
  refuseFeatures(FILE, {
    [`a host variable inside the value of ${name}`]: /\$[\w{]/.test(interpolate(value.replaceAll('$$', ''))),
  });
  return interpolate(value);
}

export interface Compose extends Pick<
  Task['environment'],
  'image' | 'workdir' | 'variables' | 'cpus' | 'memoryMb' | 'host'
> {
  /** Relative to `environment/`; the Dockerfile is relative to the context. */
  build: { context: string; dockerfile: string };
  user: string | null;
  offline: boolean;
}

/** What the task's compose file, if it has one, says of the service `main`. */
export async function readCompose(folder: Folder): Promise<Compose> {
  const { services, include } = parseData(folder.has(FILE) ? await folder.text(FILE) : '', 'YAML', file, FILE);
  const others = Object.keys(services).filter((name) => name !== 'main');
  if (others.length > 0) {
    throw new InputError(`${FILE} has further services (${others.join(', ')}), and skillfit runs only main.`);
  }
  const service = services.main;
  const mounts = service.volumes.filter(({ source }) => /^[/~$.]/.test(source) && !LOG_FOLDER.test(source));
  const network = interpolate(service.network_mode);
  const unknown = (value: object, known: object, prefix: string): [string, boolean][] =>
    Object.keys(value).map((key) => [`${prefix}${key}`, !Object.hasOwn(known, key) && !HARMLESS.test(key)]);
  refuseFeatures(FILE, {
    ...Object.fromEntries([
      ...unknown(service, main.shape, ''),
      ...unknown(service.build ?? {}, build.shape, 'build.'),
    ]),
    include,
    'a command other than `sleep infinity`':
      service.command &&
      !/^((\/bin\/)?(ba)?sh -c )?["']?(sleep infinity|tail -f \/dev\/null)["']?$/.test(service.command),
    "a mount of the task's own files (COPY them in the Dockerfile)": mounts.some(({ source }) =>
      interpolate(source).startsWith('.'),
    ),
    [`network_mode ${network}`]: !['bridge', 'default', 'host', 'none'].includes(network),
    'a device such as a GPU': service.deploy?.resources?.reservations?.devices,
  });
  // A limit that is a variable is the one from `task.toml`, which Harbor passes in.
  const limits = service.deploy?.resources?.limits;
  return {
    build: {
      context: posix.join(interpolate(service.build?.context ?? '.'), '.'),
      dockerfile: posix.normalize(interpolate(service.build?.dockerfile ?? 'Dockerfile')),
    },
    image: service.build || service.image?.includes('$') ? null : (service.image ?? null),
    workdir: service.working_dir ?? null,
    user: service.user ?? null,
    variables: Object.fromEntries(service.environment.map(([name = '', value]) => [name, variableValue(name, value)])),
    cpus: Number(limits?.cpus) || null,
    memoryMb: memorySize.safeParse(limits?.memory).data ?? null,
    offline: network === 'none',
    host: { mounts, network: network === 'host', privileged: service.privileged },
  };
}
