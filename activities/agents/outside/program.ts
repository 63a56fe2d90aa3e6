import type { Call } from '../../../config/records/trajectory';
import type { ModelRequest, ToolCall } from '../../models/model';
import type { Toolset } from '../agent';
import type { End } from '../endings';
import type { Exit, Launch } from './relay';
import type { Software } from './volume';

/** A reply as an agent is given it. The model's thinking stays in the worker. */
export interface Answer {
  id: string;
  text: string;
  toolCalls: ToolCall[];
}

/** The server's side of the model API that an agent speaks. */
export interface AgentApi {
  /** The one path that is served. */
  path: string;
  contentType: string;
  /** Bytes that a client skips, which keep its request alive while the model is awaited. */
  filler: string;
  /** Throws on a body that it cannot translate. */
  read(body: unknown): ModelRequest;
  write(answer: Answer): string;
}

/** An outside agent: a program that runs in the task's container. */
export interface Program {
  name: string;
  version: string;
  software: Software;
  api: AgentApi;
  toolset: Toolset;
  /** The tools that change the container, whose results a replay has to match. */
  acting: string[];
  launch(task: { prompt: string; model: string }): Launch;
  /** What a tool's result says of how the call went. `flagged` is the API's own error mark. */
  status(tool: string, output: string, flagged: boolean): Pick<Call, 'failed' | 'exitCode'>;
  /** How the program ended, or the text of its own failure. */
  endOf(exit: Exit): End | string;
}
