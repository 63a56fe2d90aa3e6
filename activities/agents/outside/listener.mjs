// Runs in the task's container. It starts an outside agent, and carries the agent's HTTP requests to the worker over
// stdio, as one JSON frame a line. relay.ts is the other end.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers';

const KEPT_CHARS = 1 << 20;

// On the host's network, loopback is open to every local user. Only the agent knows this path.
const secret = `/${randomUUID()}`;
const scratch = mkdtempSync('/tmp/.skillfit-agent-');
const responses = new Map();
let requests = 0;
let agent;
/** The processes that were there when the agent last spoke with the model. */
let settled = new Set();

const processes = () => readdirSync('/proc').map(Number).filter(Boolean);
const send = (frame, then) => process.stdout.write(`${JSON.stringify(frame)}\n`, then);

const server = createServer((request, response) => {
  if (request.method !== 'POST' || !request.url.startsWith(secret)) return void response.writeHead(404).end();
  text(request).then(
    (body) => {
      settled = new Set(processes());
      responses.set(++requests, response);
      send({ type: 'request', id: requests, path: request.url.slice(secret.length), body });
    },
    () => response.destroy(),
  );
});

function respond({ id, status, contentType, text, done }) {
  const response = responses.get(id);
  if (!response.headersSent) response.writeHead(status, { 'content-type': contentType });
  if (!done) return void response.write(text);
  settled = new Set(processes());
  response.end(text);
  responses.delete(id);
}

function start({ argv, variables, input, placeholders }) {
  const fill = (value) =>
    value
      .replaceAll(placeholders.address, `http://127.0.0.1:${server.address().port}${secret}`)
      .replaceAll(placeholders.scratch, scratch);
  const env = { ...process.env };
  delete env.SKILLFIT_RELAY;
  for (const [name, value] of Object.entries(variables)) env[name] = fill(value);
  if (Object.keys(env).some((name) => /^(https?|all)_proxy$/i.test(name))) {
    env.NO_PROXY = env.no_proxy = [env.no_proxy ?? env.NO_PROXY, '127.0.0.1'].filter(Boolean).join(',');
  }
  const output = { stdout: '', stderr: '' };
  const exit = (code, signal) => {
    rmSync(scratch, { recursive: true, force: true });
    send({ type: 'exit', code, signal, ...output }, () => process.exit(0));
  };
  agent = spawn(argv[0], argv.slice(1), { env });
  for (const name of Object.keys(output)) {
    agent[name].setEncoding('utf8').on('data', (chunk) => (output[name] = (output[name] + chunk).slice(-KEPT_CHARS)));
  }
  agent.on('error', (error) => ((output.stderr = error.message), exit(127, null)));
  agent.on('close', exit);
  // A process that the agent left behind may hold its pipes open.
  agent.on('exit', (code, signal) => setTimeout(exit, 500, code, signal));
  agent.stdin.on('error', () => {}).end(fill(input));
}

function descendsFromAgent(pid) {
  const parent = Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);
  return parent === agent.pid || (parent > 1 && descendsFromAgent(parent));
}

/** Ends the agent and the command that it is running. What earlier commands left in the background stays. */
function stop() {
  if (!agent) process.exit(0);
  agent.kill('SIGSTOP');
  const running = processes().filter((pid) => !settled.has(pid) && unlessGone(() => descendsFromAgent(pid)));
  for (const pid of running) unlessGone(() => process.kill(pid, 'SIGKILL'));
  agent.kill('SIGKILL');
}

function unlessGone(action) {
  try {
    return action();
  } catch {
    return false;
  }
}

server.listen(0, '127.0.0.1', () => {
  createInterface({ input: process.stdin })
    .on('line', (line) => {
      const frame = JSON.parse(line);
      ({ start, respond, stop })[frame.type](frame);
    })
    .on('close', stop);
});
