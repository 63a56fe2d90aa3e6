import type { Endpoints } from '../../activities/models/model';
import type { Sandbox, Sandboxes } from '../../activities/sandbox/sandbox';
import { SOLUTION } from '../../test/support/tasks';
import { scriptedTurn } from '../script';

const done = (): Promise<void> => Promise.resolve();
const unused = (): Promise<never> => Promise.reject(new Error('The stand-in container only runs commands.'));

function container(): Sandbox {
  let solved = false;
  return {
    workdir: '/app',
    skillsFolder: '/skills',
    alone: false,
    run: (command) => {
      solved ||= command === SOLUTION;
      return Promise.resolve({ output: '', exitCode: 0, timedOut: false, ms: 0 });
    },
    verify: () => Promise.resolve({ output: '', timedOut: false, files: { 'reward.txt': solved ? '1' : '0' } }),
    solve: unused,
    readFile: unused,
    writeFile: unused,
    spawn: unused,
    afterTimeout: unused,
    changedFiles: unused,
    [Symbol.asyncDispose]: done,
  };
}

export const instantSandboxes: Sandboxes = {
  open: () => Promise.resolve(container()),
  probe: done,
  prepare: done,
  sweep: done,
  close: done,
};

/** Calls are admitted and charged as real ones are, so the control record and the ledger do their usual work. */
export const instantEndpoints: Endpoints = {
  contextWindow: (spec) => Promise.resolve(spec.contextWindow),
  model: (spec, oversight) => ({
    spec,
    ready: done,
    complete: async (request) => {
      await oversight?.admit();
      const { text, toolCalls } = scriptedTurn(request, 2);
      const reply = {
        message: {
          role: 'assistant' as const,
          text,
          reasoning: '',
          toolCalls: toolCalls.map((call) => ({ ...call, id: 'call' })),
        },
        stop: 'end' as const,
        spend: { calls: 1, usage: { input: 1000, output: 100, cacheRead: 0, cacheWrite: 0 }, costUsd: null },
        servedModel: spec.model,
        at: new Date().toISOString(),
      };
      oversight?.charge(reply);
      return reply;
    },
  }),
  probe: done,
  close: done,
};
