import type { Readable } from 'node:stream';
import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import dockerignore from '@balena/dockerignore';
import type Docker from 'dockerode';
import { parseBuildKitLine } from 'dockerode/lib/buildkit';
import { z } from 'zod';
import { Fault, messageOf } from '../../config/faults';
import type { Hash } from '../../config/records/format';
import type { Blobs } from '../store/blobs';
import { archive, type ArchiveEntry } from './archive';
import { Clip } from './clip';
import { diskFull, engineFault, NO_SPACE, statusOf } from './engine';
import { lowerHeredocs } from './heredocs';

const SHOWN_LINES = 20;
/** The classic builder needs no registry for an image that the engine has, so it builds all that it can. */
const NEEDS_BUILDKIT =
  /^\s*(RUN|COPY|ADD)\s+(--\S+\s+)*--(mount|network|chmod|link|checksum|parents|exclude)\b|\b(TARGET|BUILD)(PLATFORM|ARCH|OS)\b/im;
const REGISTRY_DOWN =
  /dial tcp|i\/o timeout|TLS handshake timeout|connection reset|unexpected EOF|Client\.Timeout|deadline exceeded|toomanyrequests|(status|code):? (429|5\d\d)\b|Service Unavailable|Bad Gateway/i;
const PACKAGES_DOWN =
  /Temporary failure resolving|Failed to fetch \S+\s+(5\d\d|Connection|Could not connect|Hash Sum)|NewConnectionError|ReadTimeoutError|too many 5\d\d error|npm (ERR!|error) code (EAI_AGAIN|ECONNRESET|ETIMEDOUT|E5\d\d)/;
const BUILDER_NOTE = /^( ---> |Removing intermediate container )/;
const DOCOPS_BASE = /harbor-(claude-code|codex)-base:[\w.-]+/;

const progress = z.object({
  stream: z.string().optional(),
  error: z.string().optional(),
  logs: z.array(z.object({ msg: z.string() })).default([]),
});

/** A registry could not be reached. Unlike the engine's own outage, this may be all that there will ever be. */
export class Unreachable extends Fault {
  constructor(message: string) {
    super('passing', message);
  }
}

export interface ImageJob {
  docker: Docker;
  platform: string | undefined;
  seconds: number;
  signal: AbortSignal;
}

/** Whose fault a failed build or pull is. `error` is the engine's word, and `log` what the last step printed. */
export function imageFault(error: string, log: string): Fault {
  const lines = stripVTControlCharacters(`${log.trimEnd()}\n${error.slice(-600)}`)
    .trim()
    .split('\n');
  const shown = lines.slice(-SHOWN_LINES).join('\n');
  if (NO_SPACE.test(shown)) return diskFull();
  const stepFailed = /returned a non-zero code|did not complete successfully|executor failed running/.test(error);
  const base = stepFailed ? undefined : DOCOPS_BASE.exec(shown)?.[0];
  if (base) {
    return new Fault('task', `Its base image ${base} is in no registry. Load it with DocOps's docker/load_images.sh.`);
  }
  if (/context canceled|rpc error: code = (Canceled|Unavailable)/.test(error)) return engineFault(new Error(error));
  if (stepFailed ? PACKAGES_DOWN.test(log) : REGISTRY_DOWN.test(error)) {
    return new Unreachable(`Its image needs a registry that cannot be reached:\n${shown}`);
  }
  return new Fault('task', `Its image will not build:\n${shown}`);
}

/** An engine answers 200 and reports a failure inside the stream. */
async function follow({ seconds, signal }: ImageJob, start: (stop: AbortSignal) => Promise<unknown>): Promise<void> {
  const late = AbortSignal.timeout(Math.ceil(seconds * 1000));
  const stop = AbortSignal.any([signal, late]);
  let log = new Clip(8000);
  try {
    const stream = (await start(stop)) as Readable;
    for await (const line of createInterface({ input: stream, signal: stop })) {
      if (!line.trim()) continue;
      const event = progress.parse(parseBuildKitLine(line).raw);
      if (event.error) throw imageFault(event.error, log.text());
      if (/^Step \d+\/\d+ :/.test(event.stream ?? '')) log = new Clip(8000);
      if (event.stream && !BUILDER_NOTE.test(event.stream)) log.write(Buffer.from(event.stream));
      for (const { msg } of event.logs) log.write(Buffer.from(msg, 'base64'));
    }
    stop.throwIfAborted();
  } catch (error) {
    signal.throwIfAborted();
    if (late.aborted) throw imageFault(`It took more than its limit of ${seconds} s (build_timeout_sec).`, log.text());
    throw statusOf(error) ? imageFault(messageOf(error), '') : engineFault(error);
  }
}

export function pullImage(job: ImageJob, name: string): Promise<void> {
  const { docker, platform } = job;
  return follow(job, (abortSignal) => docker.pull(name, { abortSignal, ...(platform && { platform }) }));
}

export async function buildImage(
  job: ImageJob,
  blobs: Blobs,
  context: Hash,
  tag: string,
  bridge: boolean,
): Promise<void> {
  const tree = await blobs.readTree(context);
  const text = async (name: string): Promise<string | undefined> => {
    const entry = tree.find(({ path }) => path === name);
    return entry?.type === 'file' ? new TextDecoder().decode(await blobs.read(entry.blob)) : undefined;
  };
  const written = await text('Dockerfile');
  if (written === undefined) throw new Fault('task', 'It has no environment/Dockerfile, and names no image.');
  const { dockerfile, files } = lowerHeredocs(written);
  const rules = (await text('Dockerfile.dockerignore')) ?? (await text('.dockerignore')) ?? '';
  const ignored = dockerignore({ ignorecase: false }).add(rules);
  const entries: ArchiveEntry[] = [
    ...tree.filter(({ path }) => path !== 'Dockerfile' && !ignored.ignores(path)),
    ...[{ path: 'Dockerfile', text: dockerfile }, ...files].map((file) => ({ type: 'text' as const, ...file })),
  ];
  await follow(job, (abortSignal) =>
    job.docker.buildImage(archive(blobs, entries), {
      t: tag,
      forcerm: true,
      abortSignal,
      version: NEEDS_BUILDKIT.test(dockerfile) ? '2' : '1',
      ...(job.platform && { platform: job.platform }),
      ...(!bridge && { networkmode: 'host' }),
    }),
  );
}
