import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readEnvironment } from '../../config/environment';
import { RETENTION_DAYS } from '../../workers/embedded/settings';
import { folderOf, readState, writeState } from '../../workers/embedded/state';
import { connectTemporal, findTemporal } from '../../workers/temporal';
import { until as untilThat } from '../support/project';
import { isKept, stopEmbedded } from '../support/temporal';
import { holding } from './embedded/holding';

const root = mkdtempSync(join(tmpdir(), 'skillfit temporal é-'));
const environmentOf = (name, variables = {}) =>
  readEnvironment({ PATH: process.env.PATH, SKILLFIT_HOME: join(root, name), ...variables });
const start = ({ client }, workflowId) => client.workflow.start('waiting', { workflowId, taskQueue: 'unserved' });
const statusOf = async ({ client }, id) => (await client.workflow.getHandle(id).describe()).status.name;

const until = (condition) => untilThat(String(condition), condition);

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

afterAll(async () => {
  for (const name of readdirSync(root)) await stopEmbedded(join(root, name));
  rmSync(root, { recursive: true });
});

describe("a home's server", () => {
  const environment = environmentOf('first');
  const { home } = environment;
  let commands, server, neighbour;

  beforeAll(async () => {
    [neighbour, ...commands] = await Promise.all([
      connectTemporal(environmentOf('second')),
      holding('lease', home, { MODEL_KEY: 'canary' }),
      holding('lease', home, { MODEL_KEY: 'canary' }),
    ]);
    server = await connectTemporal(environment);
    await start(server, 'campaign');
  });

  afterAll(() => Promise.all([neighbour, server, ...commands].map((held) => held[Symbol.asyncDispose]())));

  test('is started once by commands that begin together, and adopted by later ones', async () => {
    await using found = await findTemporal(environment);
    const addresses = [...commands.map(({ got }) => `127.0.0.1:${got}`), found.address];
    expect(addresses).toEqual([server.address, server.address, server.address]);
  });

  test("is not another home's, though both began together", async () => {
    expect(neighbour.address).not.toBe(server.address);
    await expect(statusOf(neighbour, 'campaign')).rejects.toThrow('not found');
  });

  test('serves the Web UI, keeps histories for long, and writes ahead', async () => {
    // The Web UI dials before the server listens, and tries again a second later.
    const page = await until(async () => {
      const response = await fetch(`${server.uiUrl}/api/v1/namespaces/default/workflows/campaign`);
      return response.ok && response.text();
    });
    expect(page).toContain('unserved');
    const { config } = await server.client.workflowService.describeNamespace({ namespace: server.namespace });
    expect(Number(config.workflowExecutionRetentionTtl.seconds)).toBe(RETENTION_DAYS * 86_400);
    expect(existsSync(join(folderOf(home), 'temporal.db-wal'))).toBe(true);
  });

  test('holds no key of the command that started it', async () => {
    const { pid, serverPid } = await readState(home);
    for (const id of [pid, serverPid]) {
      const variables = String(
        process.platform === 'linux' ? readFileSync(`/proc/${id}/environ`) : execFileSync('ps', ['eww', String(id)]),
      );
      expect(variables).toContain('PATH=');
      expect(variables).not.toContain('canary');
    }
  });

  test('can be used as an outside server, in a namespace that exists', async () => {
    const variables = { TEMPORAL_ADDRESS: server.address };
    await using outside = await connectTemporal(environmentOf('unused', variables));
    expect([outside.embedded, await statusOf(outside, 'campaign')]).toEqual([false, 'RUNNING']);
    expect(existsSync(join(root, 'unused'))).toBe(false);
    await expect(connectTemporal(environmentOf('unused', { ...variables, TEMPORAL_NAMESPACE: 'lab' }))).rejects.toThrow(
      'has no namespace lab',
    );
  });

  test('outlasts Ctrl-C and SIGKILL of the commands that started it', async () => {
    const before = await readState(home);
    await Promise.all([commands[0].kill('SIGINT'), commands[1].kill('SIGKILL')]);
    expect(await statusOf(server, 'campaign')).toBe('RUNNING');
    expect(await readState(home)).toEqual(before);
  });

  test('a call that awaits its retry when the connection is disposed of fails, and does not crash the process', async () => {
    const other = await connectTemporal(environment);
    const { serverPid } = await readState(home);
    process.kill(serverPid, 'SIGKILL');
    await until(() => !isAlive(serverPid));
    const call = statusOf(other, 'campaign');
    await sleep(50);
    await other[Symbol.asyncDispose]();
    await expect(call).rejects.toThrow('Failed to describe workflow');
    await until(() => statusOf(server, 'campaign').catch(() => false));
  });

  test.each(['serverPid', 'pid'])('comes back on its port, with its workflows, when the %s is killed', async (part) => {
    const before = await readState(home);
    process.kill(before[part], 'SIGKILL');
    await until(async () => ![undefined, before.serverPid].includes((await readState(home)).serverPid));
    await until(() => statusOf(server, 'campaign').catch(() => false));
    expect(await statusOf(server, 'campaign')).toBe('RUNNING');
    await until(() => !isAlive(before.serverPid));
  });

  test('ends by itself once its last user is killed, and the next command finds its workflows', async () => {
    await using last = await holding('lease', home);
    const { serverPid } = await readState(home);
    await server[Symbol.asyncDispose]();
    await last.kill('SIGKILL');
    await until(async () => !(await isKept(home)));
    expect([isAlive(serverPid), await findTemporal(environment)]).toEqual([false, undefined]);
    server = await connectTemporal(environment);
    expect(await statusOf(server, 'campaign')).toBe('RUNNING');
  });
});

test('looking for a server starts none and writes nothing', async () => {
  expect(await findTemporal(environmentOf('untouched'))).toBeUndefined();
  expect(existsSync(join(root, 'untouched'))).toBe(false);
});

test("a damaged database is reported with the server's words and the remedy", async () => {
  const environment = environmentOf('damaged');
  mkdirSync(folderOf(environment.home), { recursive: true });
  writeFileSync(join(folderOf(environment.home), 'temporal.db'), 'not a database '.repeat(500));
  await expect(connectTemporal(environment)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(/not a database.*move .* away/s),
  });
});

test('a home that another machine is using is refused', async () => {
  const environment = environmentOf('shared');
  mkdirSync(folderOf(environment.home), { recursive: true });
  await writeState(environment.home, { host: 'node-17', pid: 0, socket: join(root, 'elsewhere') });
  await expect(connectTemporal(environment)).rejects.toThrow('in use on another machine, node-17');
});

test('an outside server that never answers is refused by name', async () => {
  const silent = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(silent, 'listening');
  const TEMPORAL_ADDRESS = `127.0.0.1:${silent.address().port}`;
  await expect(connectTemporal(environmentOf('unused', { TEMPORAL_ADDRESS }))).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(`Temporal at ${TEMPORAL_ADDRESS} cannot be used`),
  });
  silent.close();
});
