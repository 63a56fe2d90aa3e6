import { messageOf } from '../../../config/faults';
import type { Message, ModelRequest } from '../../models/model';
import { Wrecked } from '../../sandbox/sandbox';
import type { Job } from '../agent';
import { endOfReply, outOfTime, type End } from '../endings';
import { firstPrompt } from '../first-prompt';
import { Clock } from './clock';
import { lastWords } from './installer';
import type { Program } from './program';
import { Relay, type Exit, type RelayedRequest, type ResponsePart } from './relay';
import type { Replies, Run } from './replies';
import { Transcript, type Turn } from './transcript';

/** The longest that an agent may take to make its first request. */
export const MAX_START_SECONDS = 300;
const KEEP_ALIVE_MS = 10_000;

const REFUSAL: ResponsePart = {
  status: 400,
  contentType: 'application/json',
  text: JSON.stringify({ type: 'error', error: { type: 'invalid_request_error', message: 'Side calls are off.' } }),
  done: true,
};

/** One run of an outside agent's program. The worker answers its requests, and so holds every limit. */
export class Session {
  private readonly transcript: Transcript;
  private readonly clock: Clock;
  private readonly over = new AbortController();
  private readonly signal: AbortSignal;
  private relay: Relay | undefined;
  private system: string | undefined;
  /** Requests are answered one at a time, which gives subagents' steps one order and keeps the step limit exact. */
  private queue = Promise.resolve();
  private waiting = 0;
  private settle: { end(end: End): void; fail(error: unknown): void } = { end: () => {}, fail: () => {} };

  constructor(
    private readonly program: Program,
    private readonly job: Job,
    private readonly replies: Replies,
  ) {
    this.transcript = new Transcript(program);
    this.signal = AbortSignal.any([job.signal, this.over.signal]);
    this.clock = new Clock(
      (spentMs) => replies.msLeft(spentMs),
      () => this.end(outOfTime(job.limits)),
    );
  }

  async run(): Promise<Run> {
    const { program, job } = this;
    const prompt = firstPrompt(job);
    const end = await this.drive(prompt);
    const finished = end.ending === 'finished';
    const output = finished ? '' : 'No result: the rollout ended first.';
    const steps = this.transcript.steps({ output, failed: !finished, exitCode: null });
    const agent = { name: program.name, version: program.version };
    return { trajectory: { agent, system: this.system ?? '', prompt, steps, ...end }, lastMs: this.clock.lastMs };
  }

  private async drive(prompt: string): Promise<End> {
    const { program, job } = this;
    const launch = program.launch({ prompt, model: job.model.spec.model });
    await using relay = await Relay.start(job.sandbox, launch, (request) => this.accept(request));
    this.relay = relay;
    const tooSlow = setTimeout(() => {
      if (this.system === undefined) this.end(this.crashed(`It made no request in ${MAX_START_SECONDS} s.`));
    }, MAX_START_SECONDS * 1000);
    try {
      return await new Promise<End>((end, fail) => {
        this.settle = { end, fail };
        job.signal.addEventListener('abort', () => this.fail(job.signal.reason), { signal: this.over.signal });
        relay.exited.then(
          (exit) => this.end(this.endOfExit(exit)),
          (error: unknown) => this.fail(error),
        );
        job.signal.throwIfAborted();
      });
    } catch (error) {
      if (!(error instanceof Wrecked)) throw error;
      return this.transcript.busy ? { ending: 'wrecked', reason: error.message } : this.crashed(error.message);
    } finally {
      clearTimeout(tooSlow);
      this.over.abort();
      this.clock.stop();
      await this.queue;
    }
  }

  private end(end: End): void {
    this.settle.end(end);
    this.over.abort();
  }

  private fail(error: unknown): void {
    this.settle.fail(error);
    this.over.abort();
  }

  private crashed(problem: string): End {
    return { ending: 'crashed', reason: `${this.program.name} failed: ${lastWords(problem)}` };
  }

  private endOfExit(exit: Exit): End {
    const end = this.program.endOf(exit);
    // Only while one of the model's commands runs can this be the model's doing. A replay shows whether it was.
    if (typeof end === 'string' && this.transcript.busy && this.waiting === 0 && (exit.signal || exit.code !== 0)) {
      return { ending: 'wrecked', reason: `The model's command killed ${this.program.name}.` };
    }
    if (typeof end === 'string') return this.crashed(end || `It ended with ${exit.signal ?? `code ${exit.code}`}.`);
    return this.transcript.length > 0 ? end : this.crashed('It ended without asking the model.');
  }

  private accept({ id, path, body }: RelayedRequest): void {
    const { api } = this.program;
    if (this.signal.aborted) return;
    if (path.replace(/\?.*/, '') !== api.path) return this.relay?.respond(id, REFUSAL);
    let request: ModelRequest;
    try {
      request = api.read(JSON.parse(body));
    } catch (error) {
      return this.end(this.crashed(`Its request could not be read: ${messageOf(error)}`));
    }
    // Titles and summaries, and a task's own script that found the relay's address, come with no tools.
    if (!request.tools?.length) return this.relay?.respond(id, REFUSAL);
    this.system ??= request.system;

    const send = (text: string, done: boolean): void =>
      this.relay?.respond(id, { status: 200, contentType: api.contentType, text, done });
    const keepAlive = setInterval(send, KEEP_ALIVE_MS, api.filler, false);
    this.waiting += 1;
    this.clock.stop();
    this.queue = this.queue.then(async () => {
      try {
        const next = await this.nextTurn(request);
        if ('ending' in next) return this.end(next);
        send(api.write(this.transcript.answer(next)), true);
        if (--this.waiting === 0 && !this.signal.aborted) this.clock.start();
      } catch (error) {
        this.fail(error);
      } finally {
        clearInterval(keepAlive);
      }
    });
  }

  /** Asks until a reply acts or finishes, since an agent would take an empty or cut one for the end of the task. */
  private async nextTurn(request: ModelRequest): Promise<Turn | End> {
    const lastCall = request.messages.findLast((message) => message.role === 'assistant')?.toolCalls[0];
    const place = `${request.tools?.length} tools, after ${lastCall?.id ?? 'no call'}`;
    const messages = this.transcript.restore(request.messages);
    const before: Message[] = [];
    for (let idle = 0; ; idle++) {
      this.signal.throwIfAborted();
      const next = await this.replies.next(place, { ...request, messages: [...messages, ...before] }, this.signal);
      if ('ending' in next) return next;
      const turn = this.transcript.add(next.number, next.reply, [...before]);
      const { calls, notice } = turn.intent;
      const end = endOfReply(next.reply, turn.intent, idle);
      // Whether a last word ends the rollout is for the agent to say: it may be a subagent's.
      if (end && end.ending !== 'finished') return end;
      if (calls.length > 0 || notice === null) return turn;
      before.push(next.reply.message, { role: 'user', text: notice });
    }
  }
}
