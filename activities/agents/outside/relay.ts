import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Sandbox, SandboxProcess } from '../../sandbox/sandbox';
import { npmPackage } from './npm';
import { folderOf } from './volume';

/** The relay needs a runtime that no task image is sure to have. Bun is one file, and starts in milliseconds. */
export const relayRuntime = npmPackage('relay', '1.3.11', {
  amd64: {
    name: '@oven/bun-linux-x64-baseline',
    integrity: 'sha512-KZlf1jKtf4jai8xiQv/0XRjxVVhHnw/HtUKtLdOeQpTOQ1fQFhLoz2FGGtVRd0LVa/yiRbSz9HlWIzWlmJClng==',
  },
  arm64: {
    name: '@oven/bun-linux-aarch64',
    integrity: 'sha512-8XMLyRNxHF4jfLajkWt+F8UDxsWbzysyxQVMZKUXwoeGvaxB0rVd07r3YbgDtG8U6khhRFM3oaGp+CQ0whwmdA==',
  },
});

/** In a launch's variables and input, the relay puts its own URL and a folder that it removes afterwards for these. */
export const placeholders = { address: `address-${randomUUID()}`, scratch: `scratch-${randomUUID()}` };

export interface Launch {
  argv: string[];
  variables: Record<string, string>;
  input: string;
}

const request = z.object({ type: z.literal('request'), id: z.int(), path: z.string(), body: z.string() });
export type RelayedRequest = z.infer<typeof request>;

const exit = z.object({
  type: z.literal('exit'),
  code: z.int().nullable(),
  signal: z.string().nullable(),
  stdout: z.string(),
  stderr: z.string(),
});
export type Exit = z.infer<typeof exit>;

const frame = z.union([request, exit]);

/** Part of an HTTP response. The first part's status and type count. */
export interface ResponsePart {
  status: number;
  contentType: string;
  text: string;
  done: boolean;
}

const script = `data:text/javascript;base64,${readFileSync(join(__dirname, 'listener.mjs'), 'base64')}`;
const STOP_MS = 5000;

/** An outside agent's process in a container, and the requests that it makes. listener.mjs is the other end. */
export class Relay implements AsyncDisposable {
  /** Rejects as the sandbox's methods throw. */
  readonly exited: Promise<Exit>;

  private constructor(
    private readonly process: SandboxProcess,
    onRequest: (request: RelayedRequest) => void,
  ) {
    let noise = '';
    const note = (text: string): void => void (noise = (noise + text).slice(-4000));
    process.stderr.setEncoding('utf8').on('data', note);
    // A write to a relay that has died fails here. Its exit says why.
    process.stdin.on('error', () => undefined);
    this.exited = new Promise((resolve, reject) => {
      const lines = createInterface({ input: process.stdout }).on('error', () => undefined);
      lines.on('line', (line) => {
        try {
          const read = frame.parse(JSON.parse(line));
          if (read.type === 'exit') resolve(read);
          else onRequest(read);
        } catch {
          note(line);
        }
      });
      // The last frame may still be on its way when the process is known to have ended.
      process.exited.then(async (code) => {
        await sleep(500, undefined, { ref: false });
        resolve({ type: 'exit', code: code || 1, signal: null, stdout: '', stderr: noise });
      }, reject);
    });
  }

  static async start(sandbox: Sandbox, launch: Launch, onRequest: (request: RelayedRequest) => void): Promise<Relay> {
    // Bun would otherwise read the task's own .env and bunfig.toml.
    const bun = [`${folderOf(relayRuntime)}/bin/bun`, '--no-env-file', '--no-install', '--config=/dev/null'];
    // The script is no argument, so that it stays out of what a model's `ps` shows and its `pkill -f` matches.
    const argv = [...bun, '--eval', 'import(process.env.SKILLFIT_RELAY)'];
    const relay = new Relay(await sandbox.spawn(argv, { SKILLFIT_RELAY: script }), onRequest);
    relay.send({ type: 'start', ...launch, placeholders });
    return relay;
  }

  respond(id: number, part: ResponsePart): void {
    this.send({ type: 'respond', id, ...part });
  }

  /** Asks first, so that the relay ends the running command and removes its folder. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.send({ type: 'stop' });
    const late = sleep(STOP_MS, undefined, { ref: false });
    const gone = await Promise.race([this.exited, late]).catch(() => true);
    if (!gone) await this.process.kill().catch(() => undefined);
  }

  private send(frame: object): void {
    if (this.process.stdin.writable) this.process.stdin.write(`${JSON.stringify(frame)}\n`);
  }
}
