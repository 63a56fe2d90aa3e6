import { createEndpoints } from '../../activities/models/endpoints';
import { Blobs } from '../../activities/store/blobs';
import { MemoryStore } from '../../activities/store/memory';
import { readEnvironment } from '../../config/environment';
import type { WrittenModel } from '../../config/model';
import type { RolloutBody, Verdict } from '../../config/records/rollout';
import type { Task } from '../../config/records/task';
import type { Call, Step, Trajectory } from '../../config/records/trajectory';
import { startEndpoint, type Answer, type Script, type SeenRequest } from './endpoint';

export const { signal } = new AbortController();
export const newBlobs = () => new Blobs(new MemoryStore());
export const block = (path: string, text: string) => `<<<FILE path=${path}>>>\n${text}\n<<<END>>>`;

/** A judge's reply that gives these points, item by item. */
export const marks = (...points: number[]) =>
  points.map((given, at) => `ITEM ${at + 1}\nReason: As the files show.\nPoints: ${given}`).join('\n\n');

export async function addFiles(blobs: Blobs, files: Record<string, string | Buffer>) {
  const entries = Object.entries(files).map(async ([path, given]) => {
    const content = Buffer.from(given);
    const executable = path.endsWith('.sh');
    return { type: 'file' as const, path, executable, size: content.length, blob: await blobs.add(content) };
  });
  return blobs.addTree(await Promise.all(entries));
}

export function aTask(overrides: Partial<Task> = {}, context: string | null = null): Task {
  const items = [
    { name: 'Written', description: 'report.md exists', maxScore: 1 },
    { name: 'Right', description: 'The total is forty-two', maxScore: 3 },
  ];
  return {
    format: 1,
    instruction: 'Write the total to report.md.',
    skill: null,
    inputs: null,
    environment: {
      image: 'python:3.12-slim',
      context,
      buildSeconds: 600,
      workdir: null,
      variables: {},
      cpus: null,
      memoryMb: null,
      network: 'none',
      healthcheck: null,
      host: { mounts: [], network: false, privileged: false },
    },
    agent: { seconds: 60, user: null },
    scoring: { kind: 'rubric', rubric: { context: null, items } },
    solution: null,
    ...overrides,
  };
}

export const verifiedBy = (files: string): Task['scoring'] => {
  return { kind: 'verifier', files, folder: '/tests', seconds: 60, user: null, variables: {} };
};

export function aStep(command: string | null, output = '', overrides: Partial<Call> = {}): Step {
  const call = { id: 'c', name: 'bash', arguments: { command }, output, failed: false, exitCode: 0, ...overrides };
  const spend = { calls: 1, usage: null, costUsd: null };
  const said = command === null ? { text: output, calls: [] } : { text: '', calls: [call] };
  return { at: '2027-01-01T00:00:00Z', reasoning: '', notice: null, spend, servedModel: null, ...said };
}

export function aTrajectory(steps: Step[], prompt = ''): Trajectory {
  return { agent: { name: 'builtin', version: '1' }, system: '', prompt, steps, ending: 'finished', reason: null };
}

export function aBody(steps: Step[], verdict: Partial<Verdict> = {}): RolloutBody {
  const whole = { score: 0, problem: null, output: '', checks: [], ...verdict };
  return { format: 1, trajectory: aTrajectory(steps), verdict: whole, work: null };
}

/** Gives these answers in turn, and the last one from then on. */
export const inTurn =
  (...answers: Answer[]): Script =>
  (request) =>
    request.check ? 'OK' : answers.length > 1 ? answers.shift()! : answers[0];

export const REJECTED: Answer = { status: 400, body: { error: { message: 'The content was flagged.' } } };

export const tokensOf = ({ system, messages }: SeenRequest) => Math.ceil((system + messages[0].text).length / 4);

/** A server that refuses a request whose prompt and reply limit exceed its window, and does not tell its size. */
export const withWindow =
  (tokens: number, answer: Answer): Script =>
  (request) =>
    tokensOf(request) + (request.body.max_tokens ?? 0) > tokens
      ? { status: 400, body: { error: { code: 'context_length_exceeded', message: 'The prompt is too long.' } } }
      : answer;

/** A real client of a scripted endpoint. */
export async function served(script: Script, written: Partial<WrittenModel> = {}) {
  const endpoint = await startEndpoint(script);
  const endpoints = createEndpoints(readEnvironment({}));
  return {
    model: endpoints.model(endpoint.spec(written)),
    requests: endpoint.requests,
    prompts: () => endpoint.requests.map(({ messages }) => messages[0].text),
    async [Symbol.asyncDispose]() {
      await endpoints.close();
      await endpoint.stop();
    },
  };
}
