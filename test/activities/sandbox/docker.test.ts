import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Crowding } from '../../../activities/sandbox/crowding';
import { PROCESS_LABEL, WORKER_LABEL } from '../../../activities/sandbox/owner';
import { Wrecked, type Sandbox } from '../../../activities/sandbox/sandbox';
import { BASE_IMAGE, dockerFixture } from '../../support/docker';
import { scratchFolder, writeFiles } from '../../support/tasks';

const { sandboxes, open } = dockerFixture({ variables: { A_KEY: 'secret', B_KEY: 'passed' } });
const { docker } = sandboxes;
afterAll(() => sandboxes.close());

const output = async (sandbox: Sandbox, command: string) => (await sandbox.run(command, 60)).output;
const containerOf = async (sandbox: Sandbox) => docker.getContainer((await output(sandbox, 'echo $HOSTNAME')).trim());
const passing = { name: 'Fault', kind: 'passing' };

test('a container with no network has loopback alone, and reaches it by name', async () => {
  await using sandbox = await open();
  expect(await output(sandbox, 'ls /sys/class/net')).toBe('lo\n');
  const talk = `import socket as s; a = s.create_server(("localhost", 8000)); s.create_connection(("localhost", 8000))`;
  expect(await sandbox.run(`python3 -c '${talk}'`, 60)).toMatchObject({ exitCode: 0, output: '' });
});

describe('the verifier', () => {
  test("has fresh folders, its own shell and variables, and the agent's servers", async () => {
    await using sandbox = await open({
      test: 'ls /tests /logs/verifier\r\necho "$PWD [$TAINT] $BOTH $OWN"\r\nkill -0 $(cat pid) && echo 0.5 > /logs/verifier/reward.txt\r\nexit 9',
      environment: { variables: { BOTH: 'both' }, cpus: 512 },
      verifier: { variables: { OWN: "it's" } },
    });
    await sandbox.run('while :; do echo noise; sleep 0.01; done & echo $! >pid', 60);
    await sandbox.run(
      'mkdir /tests; touch /tests/conftest.py; echo 1 >/logs/verifier/reward.json; export TAINT=1; cd /',
      60,
    );
    expect(await sandbox.verify()).toEqual({
      output: "/logs/verifier:\n\n/tests:\ntest.sh\n/app [] both it's\n",
      timedOut: false,
      files: { 'reward.txt': '0.5\n' },
    });
  });

  test('has the kills in its container looked into, even when it writes a reward', async () => {
    const looked = jest.spyOn(Crowding.prototype, 'afterWork');
    const test = `python3 -c 'b"x" * 2**28'; echo 0 > /logs/verifier/reward.txt`;
    await using sandbox = await open({ test, environment: { memoryMb: 64 } });
    expect((await sandbox.verify()).files).toEqual({ 'reward.txt': '0\n' });
    expect(looked).toHaveBeenLastCalledWith(expect.stringMatching(/oom_kill 1/));
    looked.mockRestore();
  });

  test('is stopped at its time limit, and runs where the agent removed its folders', async () => {
    await using sandbox = await open({ test: 'pwd; sleep 1000', verifier: { seconds: 1 } });
    await sandbox.run('rm -rf /app /logs; touch /logs', 60);
    expect(await sandbox.verify()).toEqual({ output: '/app\n', timedOut: true, files: {} });
  });

  test("runs as its own user, and the agent as the image's", async () => {
    await using sandbox = await open({
      dockerfile: 'USER 1000',
      test: '#!/usr/bin/env python3\nimport os; print(os.getuid())',
      verifier: { user: 'nobody' },
    });
    expect(await output(sandbox, 'id -u; touch /logs/agent/a /logs/artifacts/a here')).toBe('1000\n');
    expect((await sandbox.verify()).output).toBe('65534\n');
  });
});

describe('whose fault an end is', () => {
  test("removing the system is the agent's", async () => {
    await using sandbox = await open();
    await sandbox.run('rm -rf /usr/bin /bin', 60);
    expect(await output(sandbox, 'echo still here')).toBe('still here\n');
    expect(await sandbox.writeFile('a', Buffer.from('a'))).toMatchObject({ ok: false });
    await expect(sandbox.verify()).rejects.toBeInstanceOf(Wrecked);
  });

  test.each(['kill', 'stop', 'remove'] as const)(
    '`docker %s` is passing, for this call and the next',
    async (action) => {
      await using sandbox = await open();
      const container = await containerOf(sandbox);
      const running = expect(sandbox.run('sleep 100', 100)).rejects.toMatchObject(passing);
      await (action === 'remove' ? container.remove({ force: true }) : container[action]());
      await running;
      await expect(sandbox.verify()).rejects.toMatchObject(passing);
    },
  );

  test('an engine that goes away is passing; its container ends by itself and is swept when it is back', async () => {
    using folder = scratchFolder();
    const sockets = new Set<Socket>();
    const { socketPath, host, port } = docker.modem as unknown as { socketPath?: string; host: string; port: number };
    const relay = createServer({ allowHalfOpen: true }, (client) => {
      const engine = socketPath ? connect(socketPath) : connect(port, host);
      for (const socket of [client, engine]) sockets.add(socket.on('error', () => undefined));
      client.pipe(engine).pipe(client);
    });
    const path = join(folder.path, 'relay.sock');
    const cut = () => [relay.close(), ...[...sockets].map((socket) => socket.destroy())];
    await once(relay.listen(path), 'listening');
    const relayed = dockerFixture({ variables: { DOCKER_HOST: `unix://${path}` } });
    const sandbox = await relayed.open();
    const container = await containerOf(sandbox);
    const running = sandbox.run('sleep 1000', 1000);
    await sleep(100);
    cut();
    await expect(running).rejects.toMatchObject(passing);
    await expect(relayed.open()).rejects.toMatchObject(passing);
    await expect(relayed.sandboxes.probe()).rejects.toThrow(/No Docker engine answers at unix:.*DOCKER_HOST/);
    await sandbox[Symbol.asyncDispose]();
    await relayed.sandboxes.close();
    await container.wait();
    await once(relay.listen(path), 'listening');
    await relayed.sandboxes.sweep();
    cut();
    await expect(container.inspect()).rejects.toMatchObject({ statusCode: 404 });
  });

  test("a full disk is held, and a program's own words about one are not", async () => {
    await using sandbox = await open();
    const complain = 'echo a >/dev/full';
    expect(await output(sandbox, complain)).toMatch(/No space left/);
    await sandbox.run(`printf '#!/bin/sh\\necho 0 500 1000' >/usr/bin/stat`, 60);
    await expect(sandbox.run(complain, 60)).rejects.toMatchObject({ kind: 'held' });
  });

  test("a missing user, a missing bash and a failing health check are the task's", async () => {
    const healthcheck = {
      command: 'echo down; false',
      intervalSeconds: 0.1,
      timeoutSeconds: 5,
      startSeconds: 0,
      retries: 2,
    };
    const broken = (pattern: RegExp) => ({ kind: 'task', message: expect.stringMatching(pattern) });
    await expect(open({ agentUser: 'ghost' })).rejects.toMatchObject(broken(/no user named ghost/));
    await expect(open({ dockerfile: 'ENV PATH=/nowhere' })).rejects.toMatchObject(broken(/must have bash/));
    await expect(open({ environment: { healthcheck } })).rejects.toMatchObject(broken(/health check.*down/));
  });
});

describe('containers', () => {
  test("wait their turn for room; cancelling gives the signal's reason and removes them", async () => {
    const small = dockerFixture({ containers: 1 });
    const [first, second] = [new AbortController(), new AbortController()];
    const sandbox = await small.open({}, { signal: first.signal });
    const container = await containerOf(sandbox);
    const [waiting, next] = [small.open({}, { signal: second.signal }), small.open()];
    const running = sandbox.run('sleep 1000', 1000);
    expect(await Promise.race([waiting, next, sleep(700, 'no room')])).toBe('no room');
    second.abort(new Error('second'));
    await expect(waiting).rejects.toThrow('second');
    first.abort(new Error('first'));
    await expect(running).rejects.toThrow('first');
    await next;
    await expect(container.inspect()).rejects.toMatchObject({ statusCode: 404 });
    await small.sandboxes.close();
  });

  test("a sweep removes a dead worker's, and neither a live worker's nor a stranger's", async () => {
    await using live = await open();
    const { Config } = await (await containerOf(live)).inspect();
    const ended = spawn(process.execPath, ['-e', '']);
    await once(ended, 'exit');
    const worker = randomUUID();
    const make = (name: string, process: string) =>
      docker.createContainer({
        name,
        Image: BASE_IMAGE,
        Cmd: ['true'],
        Labels: { [WORKER_LABEL]: worker, [PROCESS_LABEL]: process },
      });
    const deadProcess = Config.Labels[PROCESS_LABEL].replace(/^\d+/, String(ended.pid));
    const dead = await make(`skillfit-${worker}-1`, deadProcess);
    const kept = [await make(`skillfit-${worker}-2`, '1@elsewhere'), await make(`mine-${worker}`, deadProcess)];
    await dockerFixture().sandboxes.sweep();
    await sandboxes.sweep();
    await expect(dead.inspect()).rejects.toMatchObject({ statusCode: 404 });
    for (const container of kept) await container.remove();
    expect(await output(live, 'echo alive')).toBe('alive\n');
  });

  test('get nothing of the host unless the campaign names it', async () => {
    using folder = scratchFolder();
    writeFiles(folder.path, { 'note.txt': 'from the host\n' });
    const environment = {
      variables: { A: '${A_KEY}', B: '${B_KEY}', C: '${A_KEY:-fallback}' },
      host: { mounts: [{ source: folder.path, target: '/host', readOnly: true }], network: true, privileged: true },
    };
    await using closed = await open({ environment });
    expect(await output(closed, 'echo ${A-unset} ${B-unset} $C $A_KEY')).toBe('unset unset fallback\n');
    expect(await (await containerOf(closed)).inspect()).toMatchObject({
      Mounts: [],
      HostConfig: { NetworkMode: 'none', Privileged: false },
    });
    await using named = await open({ environment }, { settings: { passEnv: ['B_KEY'], passMounts: [folder.path] } });
    expect(await output(named, 'echo ${A-unset} $B; cat /host/note.txt')).toBe('unset passed\nfrom the host\n');
  });

  test('wait for an ENTRYPOINT that starts a server, and run under one that takes no command', async () => {
    await using served = await open({
      dockerfile: 'COPY start.py /\nENTRYPOINT ["/start.py"]',
      context: { 'start.py': '#!/bin/sh\nsleep 1000 &\nsleep 0.3\necho $! >/tmp/server\necho banner\nexec "$@"' },
    });
    expect(await output(served, 'kill -0 $(cat /tmp/server) && echo up')).toBe('up\n');
    await using plain = await open({ dockerfile: 'ENTRYPOINT ["/bin/bash"]' });
    expect(await output(plain, 'echo runs')).toBe('runs\n');
  });

  test('run programs beside the shell, with volumes read-only', async () => {
    const volume = `skillfit-test-${randomUUID()}`;
    const own = dockerFixture();
    const settings = { passEnv: [], passMounts: [], privileged: false };
    const request = { task: await own.task(), skill: null, settings, mounts: [{ volume, target: '/opt/agent' }] };
    const sandbox = await own.sandboxes.open(request, new AbortController().signal);
    try {
      const program = await sandbox.spawn(['sh', '-c', 'cat; echo $PWD $X; touch /opt/agent/a; exit 5'], { X: 'x' });
      program.stdin.end('in\n');
      expect(await Promise.all([text(program.stdout), text(program.stderr), program.exited])).toEqual([
        'in\n/app x\n',
        expect.stringMatching(/Read-only/),
        5,
      ]);
      const endless = await sandbox.spawn(['sh', '-c', 'sleep 1000; sleep 1000'], {});
      await endless.kill();
      expect(await endless.exited).toBe(137);
      const orphan = await sandbox.spawn(['sleep', '1000'], {});
      await (await containerOf(sandbox)).kill();
      await expect(orphan.exited).rejects.toMatchObject(passing);
    } finally {
      await own.sandboxes.close();
      await docker.getVolume(volume).remove();
    }
  });

  test('give a judge the files made or changed, without skills, untouched inputs or dependencies', async () => {
    const inputs = { 'same.txt': 'same', 'edited.txt': 'old' };
    await using sandbox = await open({ inputs }, { skill: { 'a/SKILL.md': 'skill' } });
    await sandbox.run(
      'cp inputs/same.txt out.txt; printf new | tee inputs/edited.txt /tmp/note; mkdir empty node_modules; touch node_modules/a.js ~/.history; mkfifo pipe',
      60,
    );
    const files = (await sandbox.changedFiles()).map(({ path, content }) => `${path}: ${content}`);
    expect(files).toEqual(['out.txt: same', 'inputs/edited.txt: new', '/tmp/note: new']);
  });

  test('give a judge a back-dated file, and one in a working folder under /usr', async () => {
    await using sandbox = await open({ environment: { workdir: '/usr/src/app' } });
    await sandbox.run('touch new; touch -d 2001-01-01 old /usr/src/other', 60);
    expect((await sandbox.changedFiles()).map(({ path }) => path)).toEqual(['new', 'old']);
  });
});
