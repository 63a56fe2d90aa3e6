import { agentNamed } from '../../../activities/agents';
import type { Job } from '../../../activities/agents/agent';
import { createEndpoints } from '../../../activities/models/endpoints';
import { Journal } from '../../../activities/store/journal';
import { MemoryStore } from '../../../activities/store/memory';
import { sandboxSettings, type AgentName } from '../../../config/campaign';
import { readEnvironment } from '../../../config/environment';
import type { WrittenModel } from '../../../config/model';
import { dockerFixture, never, type TaskParts } from '../../support/docker';
import { startEndpoint, type Answer, type Script } from '../../support/endpoint';
import { stepOf } from '../../support/learner';

export const CANARY = 'sk-canary-7d41c0ffee';
export const SKILLS = [{ folder: '/root/.claude/skills/greeting', text: '---\nname: greeting\n---\nBe brief.\n' }];
/** For a hook that may have to download and install an agent. */
export const INSTALL_MS = 600_000;

const environment = readEnvironment({ ...process.env, CANARY_KEY: CANARY });
const settings = sandboxSettings.parse({ network: 'none' });
const fixture = dockerFixture();
const { sandboxes } = fixture;

afterAll(() => sandboxes.close());

export const call = (name: string, given: unknown): Answer => ({ toolCalls: [{ name, arguments: given }] });

/** Gives the answers in turn, and after them a last word. */
export const inTurn =
  (...answers: Answer[]): Script =>
  (request) =>
    request.check ? 'OK' : (answers[stepOf(request)] ?? 'Done.');

export async function install(name: AgentName) {
  const agent = await agentNamed(name, { sandboxes, environment });
  return { agent, mounts: await agent.prepare(settings, never) };
}

/** One rollout's model and journal. Each `attempt` at it has a fresh container with no network. */
export async function rollout(name: AgentName, script: Script, model: Partial<WrittenModel> = {}) {
  const endpoint = await startEndpoint(script);
  const endpoints = createEndpoints(environment, { pauses: [1, 1], trialEvery: 50 });
  const store = new MemoryStore();
  const { agent, mounts } = await install(name);
  const opened: AsyncDisposable[] = [];
  const journal = () => Journal.open(store, 'journal');

  async function attempt(job: Partial<Job> = {}, parts: TaskParts = {}, alone = false) {
    if (alone) await Promise.all(opened.map((sandbox) => sandbox[Symbol.asyncDispose]()));
    const task = await fixture.task(parts);
    const sandbox = await sandboxes.open({ task, skill: null, settings, mounts, alone }, never);
    opened.push(sandbox);
    const trajectory = await agent.run({
      instruction: 'Write hello to answer.txt.',
      skills: SKILLS,
      model: endpoints.model(endpoint.spec({ apiKeyEnv: 'CANARY_KEY', ...model })),
      sandbox,
      journal: await journal(),
      limits: { steps: 20, seconds: 100 },
      waiting: () => {},
      signal: never,
      ...job,
    });
    const calls = trajectory.steps.flatMap((step) => step.calls);
    const shell = async (command: string) => (await sandbox.run(command, 60)).output.trim();
    return { ...trajectory, trajectory, calls, sandbox, shell };
  }

  return {
    endpoint,
    store,
    attempt,
    /** Whether each request holds the one before it, unchanged. */
    extendsItself: () =>
      endpoint.requests.slice(1).every(({ system, tools, messages }, index) => {
        const last = endpoint.requests[index];
        const start = [system, tools, messages.slice(0, last.messages.length)];
        return JSON.stringify(start) === JSON.stringify([last.system, last.tools, last.messages]);
      }),
    async [Symbol.asyncDispose]() {
      await Promise.all(opened.map((sandbox) => sandbox[Symbol.asyncDispose]()));
      await endpoints.close();
      await endpoint.stop();
    },
  };
}

export const OVERFLOW: Answer = {
  status: 400,
  body: { error: { code: 'context_length_exceeded', message: "This model's maximum context length is 8192 tokens." } },
};
