import type { Call, Step } from '../../../config/records/trajectory';
import type { Message, Reply } from '../../models/model';
import { intentOf, MALFORMED, type Intent } from '../intent';
import { stepOf } from '../steps';
import type { Answer, Program } from './program';

/** One model reply, numbered from 1 in the order of the journal. */
export interface Turn {
  number: number;
  reply: Reply;
  intent: Intent;
  /** Replies that did nothing and the requests to go on, which came just before this one. The agent never saw them. */
  before: Message[];
}

type Result = Pick<Call, 'output' | 'failed' | 'exitCode'>;

/** A call's id as the agent knows it. The model's own are unique only within one conversation, and subagents have several. */
const idOf = ({ number }: Turn, index: number): string => `toolu_${number}_${index}`;

/** What passed between an outside agent and the model. Results are read from the requests that carry them. */
export class Transcript {
  private readonly turns: Turn[] = [];
  private readonly calls = new Map<string, { turn: Turn; index: number }>();
  private readonly results = new Map<string, Result>();

  constructor(private readonly program: Pick<Program, 'status'>) {}

  get length(): number {
    return this.turns.length;
  }

  /** Whether the agent has been given a call whose result it has not sent back. */
  get busy(): boolean {
    return this.results.size < this.calls.size;
  }

  add(number: number, reply: Reply, before: Message[]): Turn {
    const intent = reply.stop === 'refusal' ? { calls: [], notice: null } : intentOf(reply);
    const turn = { number, reply, intent, before };
    this.turns.push(turn);
    intent.calls.forEach((_call, index) => this.calls.set(idOf(turn, index), { turn, index }));
    return turn;
  }

  answer(turn: Turn): Answer {
    // No agent has a tool of this name, so a malformed call is not run.
    const toolCalls = turn.intent.calls.map(({ name, malformed, arguments: given }, index) => ({
      id: idOf(turn, index),
      ...(malformed === undefined ? { name, arguments: given } : { name: 'malformed_call', arguments: {} }),
    }));
    return { id: `msg_${turn.number}`, text: turn.reply.message.text, toolCalls };
  }

  /**
   * Takes note of the results in an agent's messages, and gives the messages as the model is to see them: with its own
   * replies as it gave them, thinking and call ids included.
   */
  restore(messages: Message[]): Message[] {
    return messages.flatMap((message): Message[] => {
      if (message.role === 'assistant') {
        const [first] = message.toolCalls;
        const turn = first
          ? this.calls.get(first.id)?.turn
          : this.turns.find(({ reply, intent }) => intent.calls.length === 0 && reply.message.text === message.text);
        return turn ? [...turn.before, turn.reply.message] : [message];
      }
      const known = message.role === 'tool' && this.calls.get(message.callId);
      const call = known && known.turn.intent.calls[known.index];
      if (!call) return [message];
      const result =
        call.malformed === undefined
          ? { output: message.text, ...this.program.status(call.name, message.text, message.failed) }
          : { output: [MALFORMED, known.turn.intent.notice].join(' ').trim(), failed: true, exitCode: null };
      if (!this.results.has(message.callId)) this.results.set(message.callId, result);
      return [{ ...message, callId: call.id, text: result.output, failed: result.failed }];
    });
  }

  /** `unanswered` stands for the result of each call that the agent never reported on. */
  steps(unanswered: Result): Step[] {
    return this.turns
      .toSorted((a, b) => a.number - b.number)
      .map((turn) => {
        const calls = turn.intent.calls.map(({ id, name, arguments: given }, index) => ({
          id,
          name,
          arguments: given,
          ...(this.results.get(idOf(turn, index)) ?? unanswered),
        }));
        return stepOf(turn.reply, calls, calls.length > 0 ? null : turn.intent.notice);
      });
  }
}
