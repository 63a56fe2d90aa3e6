import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import dockerignore from '@balena/dockerignore';
import type Docker from 'dockerode';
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

/** Dockerode's typings lack this method, which reads BuildKit's progress too. */
interface Follower {
  followProgress(
    stream: Readable,
    finished: (error: Error | null) => void,
    progress: (event: { stream?: string; error?: string }) => void,
  ): void;
}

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
async function follow(
  { docker, seconds, signal }: ImageJob,
  buildKit: boolean,
  start: (stop: AbortSignal) => Promise<unknown>,
): Promise<void> {
  const late = AbortSignal.timeout(Math.ceil(seconds * 1000));
  const stop = AbortSignal.any([signal, late]);
  let log = new Clip(8000);
  try {
    const stream = (await start(stop)) as Readable;
    await new Promise<void>((resolve, reject) => {
      const finished = (error: Error | null): void => (error ? reject(error) : resolve());
      (docker as unknown as Follower).followProgress(stream, finished, ({ stream: text, error }) => {
        if (error) reject(imageFault(error, log.text()));
        if (!text || BUILDER_NOTE.test(text)) return;
        if (/^Step \d+\/\d+ :/.test(text)) log = new Clip(8000);
        // Dockerode leaves what BuildKit's steps print in base64.
        log.write(Buffer.from(text, buildKit && /^[\w+/]+=*\n$/.test(text) ? 'base64' : 'utf8'));
      });
    });
    stop.throwIfAborted();
  } catch (error) {
    signal.throwIfAborted();
    if (late.aborted) throw imageFault(`It took more than its limit of ${seconds} s (build_timeout_sec).`, log.text());
    throw statusOf(error) ? imageFault(messageOf(error), '') : engineFault(error);
  }
}

export function pullImage(job: ImageJob, name: string): Promise<void> {
  const { docker, platform } = job;
  return follow(job, false, (abortSignal) => docker.pull(name, { abortSignal, ...(platform && { platform }) }));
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
  const buildKit = NEEDS_BUILDKIT.test(dockerfile);
  await follow(job, buildKit, (abortSignal) =>
    job.docker.buildImage(archive(blobs, entries), {
      t: tag,
      forcerm: true,
      abortSignal,
      version: buildKit ? '2' : '1',
      ...(job.platform && { platform: job.platform }),
      ...(!bridge && { networkmode: 'host' }),
    }),
  );
}
