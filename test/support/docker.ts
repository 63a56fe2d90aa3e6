import { sandboxSettings } from '../../config/campaign';
import { readEnvironment } from '../../config/environment';
import { FORMAT } from '../../config/records/format';
import type { Task, TreeEntry } from '../../config/records/task';
import { DockerSandboxes } from '../../activities/sandbox/docker';
import { Blobs } from '../../activities/store/blobs';
import { MemoryStore } from '../../activities/store/memory';

/** The one image that the tests need in the engine. */
export const BASE_IMAGE = 'python:3.12-slim';
export const never = new AbortController().signal;

type Files = Record<string, string>;

export interface TaskParts {
  /** What follows the FROM line. */
  dockerfile?: string;
  context?: Files;
  skill?: Files;
  inputs?: Files;
  test?: string;
  solution?: string;
  environment?: Partial<Task['environment']>;
  agentUser?: string;
  verifier?: { user?: string; seconds?: number; variables?: Files };
}

/** Sandboxes on the tests' engine, over a store in memory, with tasks made from a few strings. */
export function dockerFixture(options: { containers?: number; variables?: Files } = {}) {
  const store = new MemoryStore();
  const blobs = new Blobs(store);
  const environment = readEnvironment({ ...process.env, ...options.variables });
  const sandboxes = new DockerSandboxes({ environment, blobs, containers: options.containers });

  async function tree(files: Files) {
    const entries: TreeEntry[] = [];
    for (const [path, text] of Object.entries(files)) {
      const content = Buffer.from(text);
      const executable = path.endsWith('.py');
      entries.push({ type: 'file', path, executable, size: content.length, blob: await blobs.add(content) });
    }
    return blobs.addTree(entries);
  }

  async function task(parts: TaskParts = {}): Promise<Task> {
    const skills = Object.entries(parts.skill ?? {}).map(([path, text]) => [`skills/${path}`, text]);
    const context = {
      Dockerfile: `FROM ${BASE_IMAGE}\n${parts.dockerfile}\n`,
      ...Object.fromEntries(skills),
      ...parts.context,
    };
    return {
      format: FORMAT,
      instruction: 'Do it.',
      skill: parts.skill ? await tree(parts.skill) : null,
      inputs: parts.inputs ? await tree(parts.inputs) : null,
      environment: {
        image: parts.dockerfile === undefined ? BASE_IMAGE : null,
        context: parts.dockerfile === undefined ? null : await tree(context),
        buildSeconds: 100,
        workdir: '/app',
        variables: {},
        cpus: null,
        memoryMb: null,
        network: 'none',
        healthcheck: null,
        host: { mounts: [], network: false, privileged: false },
        ...parts.environment,
      },
      agent: { seconds: 60, user: parts.agentUser ?? null },
      scoring: {
        kind: 'verifier',
        files: await tree({ 'test.sh': parts.test ?? 'echo 1 > /logs/verifier/reward.txt' }),
        folder: '/tests',
        seconds: 60,
        user: null,
        variables: {},
        ...parts.verifier,
      },
      solution: parts.solution
        ? { files: await tree({ 'solve.sh': parts.solution }), folder: '/solution', variables: {} }
        : null,
    };
  }

  async function open(parts: TaskParts = {}, more: { skill?: Files; settings?: object; signal?: AbortSignal } = {}) {
    const skill = more.skill ? await tree(more.skill) : null;
    const settings = sandboxSettings.parse(more.settings ?? {});
    return sandboxes.open({ task: await task(parts), skill, settings }, more.signal ?? never);
  }

  return { store, blobs, sandboxes, tree, task, open };
}
