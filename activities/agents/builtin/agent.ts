import { z } from 'zod';
import { version } from '../../../config/package';
import { prompt } from '../../../config/prompts';
import type { Call, Step, Trajectory } from '../../../config/records/trajectory';
import { reply as replySchema, type Message, type Reply } from '../../models/model';
import type { Agent, Job } from '../agent';
import { end, endOfFault, endOfReply, outOfSteps } from '../endings';
import { firstPrompt } from '../first-prompt';
import type { Intent } from '../intent';
import { stepOf } from '../steps';
import { Commands, outcome as outcomeSchema, type Outcome } from './commands';
import { nativeCalls, textCalls } from './conventions';

/** One write a step: the outcomes of the step before, then the new reply, or the rollout's end, or both. */
const line = z.object({
  outcomes: z.array(outcomeSchema),
  reply: replySchema.optional(),
  end: end.optional(),
});
type Line = z.infer<typeof line>;

async function run(job: Job): Promise<Trajectory> {
  const { model, journal, limits, signal } = job;
  const convention = model.spec.toolCalls === 'text' ? textCalls : nativeCalls;
  const opening = { system: prompt(convention.prompt), prompt: firstPrompt(job) + convention.reminder };
  const messages: Message[] = [{ role: 'user', text: opening.prompt }];
  const steps: Step[] = [];
  const recorded = journal.entries(line);
  const commands = new Commands(job, recorded.at(-1)?.end !== undefined);
  let outcomes: Outcome[] = [];
  let idle = 0;

  async function decide(): Promise<Omit<Line, 'outcomes'>> {
    const limit = commands.end ?? (steps.length >= limits.steps ? outOfSteps(limits) : undefined);
    if (limit) return { end: limit };
    try {
      const request = { system: opening.system, messages: [...messages], tools: convention.tools };
      // Parsed, so that the next request is the same whether this reply is fresh or comes from the journal.
      const reply = replySchema.parse(await model.complete(request, signal));
      return { reply, end: endOfReply(reply, convention.read(reply, steps.length + 1), idle) };
    } catch (error) {
      return { end: endOfFault(error) };
    }
  }

  async function nextLine(): Promise<Line> {
    const next = { outcomes, ...(await decide()) };
    // A rejected request is no end: another try sends it again.
    if (next.end?.ending !== 'rejected') await journal.append(next);
    return next;
  }

  async function act(reply: Reply, intent: Intent): Promise<void> {
    const number = steps.length + 1;
    const calls: Call[] = [];
    outcomes = [];
    for (const [index, call] of intent.calls.entries()) {
      const known = recorded[number]?.outcomes[index];
      const outcome = await (known ? commands.replay(call, known, number) : commands.run(call));
      const { output, failed, exitCode } = outcome;
      outcomes.push(outcome);
      calls.push({ id: call.id, name: call.name, arguments: call.arguments, output, failed, exitCode });
    }
    idle = calls.length > 0 ? 0 : idle + 1;
    steps.push(stepOf(reply, calls, intent.notice));
    messages.push(...convention.messages(reply, calls, intent.notice));
  }

  for (;;) {
    signal.throwIfAborted();
    const { reply, end } = recorded[steps.length] ?? (await nextLine());
    if (reply) await act(reply, end ? { calls: [], notice: null } : convention.read(reply, steps.length + 1));
    if (end) return { agent: { name: 'builtin', version }, ...opening, steps, ...end };
  }
}

/** Runs in the worker. Only its commands run in the container, so there is nothing to install. */
export const builtin: Agent = { prepare: () => Promise.resolve([]), run };
