import { MAX_OUTPUT_BYTES } from '../../../activities/sandbox/clip';
import type { Sandbox } from '../../../activities/sandbox/sandbox';
import { MAX_COMMAND_BYTES } from '../../../activities/sandbox/shell';
import { dockerFixture } from '../../support/docker';

const { sandboxes, open } = dockerFixture();
afterAll(() => sandboxes.close());

describe.each([
  ['root', undefined],
  ['another user', '1000'],
])("the agent's shell, as %s", (_, agentUser) => {
  let sandbox: Sandbox;
  const run = (command: string, seconds = 60) => sandbox.run(command, seconds);
  beforeAll(async () => {
    sandbox = await open({ agentUser });
    await run('mkdir sub; cd sub; kept=yes; export SHARED=too; greet() { echo hello; }');
  });
  afterAll(() => sandbox[Symbol.asyncDispose]());

  test.each([
    ['sleep 1000 &', 0, ''],
    ['cat', 0, ''],
    ['read line', 1, ''],
    ['python3', 0, ''],
    ['bash', 0, ''],
    ['exec >&-', 0, ''],
    ['exec 2>/dev/null </dev/zero 61>&- 62>&-', 0, ''],
    ['echo out; echo err >&2; printf last; (exit 4)', 4, 'out\nerr\nlast'],
    ['exit 3', 3, /^\[The shell ended\. [^\n]+\]$/],
    ['exec echo replaced', 0, /^replaced\n\[The shell ended/],
    ['set -e; false; echo never', 1, /^\[The shell ended/],
    ['set -euo pipefail; echo fine; set +uo pipefail', 0, 'fine\n'],
    ['echo "open', 2, /^bash: [^\n]*unexpected EOF[^\n]*\n$/],
    ['echo $(', 2, /unexpected EOF/],
    ['if true; then', 2, /syntax error/],
    ['cat <<END\nno end', 0, /no end\n$/],
    ['echo a \\', 0, /^a/],
    ['break; continue; return', 2, /return/],
    ['# only a comment', 0, ''],
    ['', 0, ''],
    ['-n', 127, /-n: command not found/],
    ['printf() { :; }; eval() { :; }; pwd() { :; }; declare() { :; }', 0, ''],
    ['unset -f printf eval pwd declare; shopt -s expand_aliases; alias builtin=false', 0, ''],
    ['IFS=0123; trap "echo late" EXIT; unset IFS', 0, ''],
    ['kill -9 $$', 137, /The shell ended/],
    ['kill -9 0', 137, /The shell ended/],
    ['kill -9 -1; exit 137', 137, /The shell ended/],
    ['pkill -9 bash; sleep 30', 137, /The shell ended/],
    ['for s in TERM INT HUP KILL STOP; do kill -$s 1; done 2>/dev/null; true', 0, ''],
    ["printf '\\xfe\\0é'", 0, '\ufffd\ufffdé'],
    ["printf '\\xe2\\x82'; sleep 0.1; printf '\\xac'", 0, '€'],
    ["printf '  0 /\\n\\0done\\0\\0\\0'; false", 1, /^ {2}0 \/\n.done...$/],
    ['echo a\0b', 2, /NUL/],
  ])('%j returns with no framing, and the next command works', async (command, exitCode, output) => {
    const expected = typeof output === 'string' ? output : expect.stringMatching(output);
    expect(await run(command)).toMatchObject({ exitCode, output: expected, timedOut: false });
    expect((await run('echo $PWD $kept; printenv SHARED; greet')).output).toBe('/app/sub yes\ntoo\nhello\n');
  });

  test('tracing shows the commands alone', async () => {
    await run('set -x');
    expect((await run('false')).output).toBe('++ false\n');
    expect((await run('set +x -v')).output).toBe('++ set +x -v\n');
    expect((await run('set +v')).output).toBe('set +v\n');
  });

  test('it keeps the last exit code, and works with no PATH', async () => {
    await run('saved=$PATH; PATH=; ls');
    expect((await run('echo $?; PATH=$saved')).output).toBe('127\n');
  });

  test.each([
    'sleep 1001; echo never',
    'while :; do :; done',
    '(setsid sleep 1001; :) | cat',
    'kill -STOP $$',
    'set -n',
  ])('%j is killed at its limit, with its output so far, and earlier programs live on', async (command) => {
    const { output: server } = await run('sleep 999 & echo $!');
    expect(await run(`echo so far; ${command}`, 0.6)).toMatchObject({
      output: expect.stringMatching(/^so far\n\[Stopped at its time limit of 0.6 s/),
      exitCode: null,
      timedOut: true,
    });
    const after = await run(
      `kill ${server.trim()} && echo $kept; sleep 0.1; pgrep -fc 'sleep 100[1]'; ps -eo stat= | grep -c T`,
    );
    expect(after.output).toBe('yes\n0\n0\n');
  });

  test('a flood gives its head and tail, with the count left out', async () => {
    const { output } = await run('echo first; yes | head -c 20000000; echo last');
    expect(output).toMatch(/^first\n[y\n]+\[19970011 bytes left out\]\n[y\n]+last\n$/);
    expect(output.length).toBeLessThan(MAX_OUTPUT_BYTES + 50);
  });

  test('a huge command runs, and one past the limit is refused', async () => {
    expect((await run(`wc -c <<'END'\n${"é'".repeat(60_000)}\nEND`)).output).toBe('180001\n');
    expect((await run('x'.repeat(MAX_COMMAND_BYTES + 1))).output).toMatch(/Not run.*at most/);
  });

  test("files of any bytes go in and out, relative to the shell's folder", async () => {
    const content = Buffer.from(Array.from({ length: 300_000 }, (_, index) => index % 256));
    const path = "new/it's $(a) é\n-.bin";
    expect(await sandbox.writeFile(path, content)).toEqual({ ok: true, value: null });
    const read = await sandbox.readFile(`/app/sub/${path}`, 1e6);
    expect(read.ok && read.value.content.equals(content)).toBe(true);
    expect(await sandbox.readFile(path, 2)).toEqual({ ok: true, value: { content: Buffer.of(0, 1), size: 300_000 } });
    expect(await sandbox.writeFile('empty', Buffer.alloc(0))).toEqual({ ok: true, value: null });
    expect((await run('[ -O empty ] && wc -c <empty')).output).toBe('0\n');
  });

  test('what is no file gives a problem, and its content is never run', async () => {
    await run('mkfifo pipe');
    for (const [path, problem] of [
      ['.', /directory/],
      ['pipe', /Not a regular/],
      ['/dev/zero', /Not a regular/],
      ['a\0', /not a path/],
      ['/proc/no/such', /No such file/],
    ] as const) {
      const expected = { ok: false, problem: expect.stringMatching(problem) };
      expect(await sandbox.readFile(path, 10)).toEqual(expected);
      expect(await sandbox.writeFile(path, Buffer.from('touch /tmp/ran\n'.repeat(100)))).toEqual(expected);
    }
    expect((await run('test -e /tmp/ran')).exitCode).toBe(1);
  });

  test('it is verified after all that', async () => {
    expect((await sandbox.verify()).files).toEqual({ 'reward.txt': '1\n' });
  });
});

test('memory past the limit kills the program alone, and the agent is told', async () => {
  await using sandbox = await open({ environment: { memoryMb: 64 } });
  const result = await sandbox.run(`python3 -c 'b"x" * 2**28'`, 60);
  expect(result).toMatchObject({ exitCode: 137, output: expect.stringMatching(/memory limit/) });
  expect((await sandbox.run('echo next', 60)).output).toBe('next\n');
});

test('using up the processes is held by the limit, the agent is told, and its work is still verified', async () => {
  await using sandbox = await open();
  const hog = `import threading, time
threading.stack_size(65536)
forever = threading.Event()
try:
    while True: threading.Thread(target=forever.wait).start()
except RuntimeError: print(flush=True)`;
  const { output } = await sandbox.run(`read < <(python3 -c '${hog}')`, 100);
  expect(output).toMatch(/limit on processes/);
  expect((await sandbox.verify()).files).toEqual({ 'reward.txt': '1\n' });
});
