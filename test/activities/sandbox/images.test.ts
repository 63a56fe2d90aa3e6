import { randomUUID } from 'node:crypto';
import { imageFault } from '../../../activities/sandbox/build';
import { sandboxSettings } from '../../../config/campaign';
import { dockerFixture, never, type TaskParts } from '../../support/docker';

const { sandboxes, open, task } = dockerFixture();
const settings = sandboxSettings.parse({});
const prepare = async (parts: TaskParts) => sandboxes.prepare(await task(parts), settings, never);
afterAll(() => sandboxes.close());

test('an image is built once for callers in several workers, and again after it was removed', async () => {
  const parts = { dockerfile: `LABEL fresh=${randomUUID()}` };
  const workers = [dockerFixture(), dockerFixture()];
  const builds = workers.map((worker) => jest.spyOn(worker.sandboxes.docker, 'buildImage'));
  const count = () => builds.flatMap(({ mock }) => mock.calls).length;
  const removeImages = async () => {
    await Promise.all(workers.map((worker) => worker.sandboxes.close()));
    const images = await sandboxes.docker.listImages({ filters: { label: [parts.dockerfile.slice(6)] } });
    for (const tag of images.flatMap(({ RepoTags }) => RepoTags ?? []).sort())
      await sandboxes.docker.getImage(tag).remove();
  };
  await Promise.all(
    [...workers, ...workers].map(async (it) => it.sandboxes.prepare(await it.task(parts), settings, never)),
  );
  expect(count()).toBe(1);
  await removeImages();
  await workers[0].open(parts);
  expect(count()).toBe(2);
  await removeImages();
});

test('heredocs build, and .dockerignore is honoured', async () => {
  await using sandbox = await open({
    context: { '.dockerignore': '*.log\r\nDockerfile\r\n', 'a.log': '', 'a.txt': '' },
    dockerfile: [
      'ARG WHO=builder',
      'COPY a.* /in/',
      "RUN <<'EOF'\n# it's a comment\n\nprintf '%s\\n' \"a\\\\b $WHO\" \\\n  >/out\nEOF",
      "RUN true && \\\n  python3 - <<'PY' >>/out && cat <<-TWO >>/out\nprint(1 << 3, '$WHO')\nPY\n\t$WHO\n\tTWO",
      'RUN <<EOF\n#!/usr/bin/env python3\nopen("/out", "a").write("python\\n")\nEOF',
      'RUN echo "<<EOF" >>/out',
      'COPY <<EOF /expanded\n$WHO $(date)\nEOF',
      'COPY <<"EOF" /literal\n$WHO\nEOF',
    ].join('\n'),
  });
  const { output } = await sandbox.run('ls /in; cat /out /expanded /literal', 60);
  expect(output).toBe('a.txt\na\\b builder\n8 $WHO\nbuilder\npython\n<<EOF\nbuilder $(date)\n$WHO\n');
});

test("BuildKit's own flags build, and its failures show the step's output", async () => {
  await using sandbox = await open({ dockerfile: 'COPY --chmod=700 a /a', context: { a: '' } });
  expect((await sandbox.run('stat -c %a /a', 60)).output).toBe('700\n');
  await expect(
    prepare({ dockerfile: 'RUN --mount=type=tmpfs,target=/t expr 6 \\* 7000; false' }),
  ).rejects.toMatchObject({ kind: 'task', message: expect.stringContaining('42000') });
});

test.each([
  ['a failing step', { dockerfile: 'RUN seq 100; false' }, /will not build:\n82\n[^]*100\n.*non-zero/],
  ['a step past the limit', { dockerfile: 'RUN sleep 100', environment: { buildSeconds: 1 } }, /limit of 1 s/],
  ['an unknown instruction', { dockerfile: 'RUNN true' }, /unknown instruction/],
])("%s is the task's fault, with the last lines", async (_, parts, message) => {
  await expect(prepare(parts)).rejects.toMatchObject({ kind: 'task', message: expect.stringMatching(message) });
});

const STEP = "The command '/bin/sh -c install' returned a non-zero code: 1";
test.each([
  [
    'Get "https://registry.example/v2/": dial tcp: lookup registry.example: no such host',
    '',
    'passing',
    /cannot be reached/,
  ],
  ['toomanyrequests: You have reached your pull rate limit', '', 'passing', /cannot be reached/],
  ['manifest for ubuntu:99 not found: manifest unknown', '', 'task', /manifest unknown/],
  ['dial tcp: i/o timeout', 'Step 1/2 : FROM harbor-codex-base:2.1.114', 'task', /load_images\.sh/],
  [STEP, "Temporary failure resolving 'mirror.example'", 'passing', /cannot be reached/],
  [STEP, 'No matching distribution found for nmupy', 'task', /nmupy/],
  [STEP, 'write error: No space left on device', 'held', /disk is full/],
])('the error %j after %j is %s', (error, log, kind, message) => {
  expect(imageFault(error, log)).toMatchObject({ kind, message: expect.stringMatching(message) });
});
