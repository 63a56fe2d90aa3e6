import { execFileSync } from 'node:child_process';
import { symlinkSync, truncateSync, utimesSync } from 'node:fs';
import { relative } from 'node:path';
import { Blobs } from '../../../activities/store/blobs';
import { FolderStore } from '../../../activities/store/folder';
import { fetchedFolder, paperPrompt } from '../../../activities/tasks/fetched';
import { MAX_FILE_BYTES, MAX_TREE_DEPTH } from '../../../activities/tasks/snapshot';
import { InputError } from '../../../config/faults';
import { writeFiles, writeRubricTask, writeSkill, writeTask } from '../../support/tasks';
import { loading } from './loading';

const { at, task, reason, load, names, environment, blobs } = loading();
const suite = (pairs) => JSON.stringify({ schema_version: 1, pairs });

describe('sources', () => {
  test('give a task one name, however it is reached, and count it once', async () => {
    const folder = writeTask(at('mön bench/tasks/a b'));
    symlinkSync(folder, at('alias'));
    const ways = [
      folder,
      `${folder}/task.toml`,
      relative('.', folder),
      at('mön bench/tasks/'),
      at('mön bench'),
      at('alias'),
    ];
    for (const way of ways) expect(await names(way)).toEqual(['mön bench/a b']);
    expect(await names(ways)).toEqual(['mön bench/a b']);
  });

  test('tell tasks of one name apart by their benchmark, or refuse them by name', async () => {
    const folders = ['x/tasks/a', 'y/tasks/a', 'old/x/a'].map((path) => writeTask(at(path)));
    expect(await names(folders.slice(0, 2))).toEqual(['x/a', 'y/a']);
    await expect(load(folders)).rejects.toThrow(`Two tasks are named x/a: ${folders[0]} and ${folders[2]}`);
  });

  test('go on past a task that will not load', async () => {
    writeTask(at('b/bad'), { 'instruction.md': ' \n' });
    writeRubricTask(at('b/good'));
    expect(await load(at('b'))).toMatchObject({
      pairs: [{ task: 'good', scoring: 'rubric' }],
      leftOut: [{ benchmark: 'b', task: 'bad', reason: "The task's instruction is empty." }],
    });
  });

  test('are refused when they do not exist or hold no task', async () => {
    await expect(load(at('gone'))).rejects.toThrow(InputError);
    await expect(load(writeSkill(at('skill')))).rejects.toThrow(/holds no task.*skillfit draft/);
  });

  test('leave no task out for a store that fails', async () => {
    writeFiles(at(), { file: '' });
    const broken = new Blobs(new FolderStore(at('file')));
    await expect(load(writeTask(at('t')), { blobs: broken, image: 'any' })).rejects.toThrow('ENOTDIR');
  });
});

describe('a snapshot', () => {
  test('depends on content alone', async () => {
    const [a, b] = [writeTask(at('x/a')), writeTask(at('y/b'), { 'environment/.DS_Store': 'x' })];
    utimesSync(`${b}/environment/Dockerfile`, 1, 1);
    const changed = writeTask(at('z/c'), { 'tests/data': '1' });
    const [first, second, third] = (await load([a, b, changed])).pairs.map(({ snapshot }) => snapshot);
    expect(second).toBe(first);
    expect(third).not.toBe(first);
  });

  test('keeps run bits, empty folders and links that stay inside', async () => {
    const folder = writeTask(at('t'));
    writeFiles(at('t/tests/empty'), {});
    symlinkSync('test.sh', at('t/tests/link'));
    expect(await blobs().readTree((await task(folder)).scoring.files)).toMatchObject([
      { type: 'folder', path: 'empty' },
      { type: 'link', target: 'test.sh' },
      { type: 'file', executable: true },
    ]);
  });

  test.each([
    ['environment/link', '../tests/test.sh'],
    ['environment/link', 'ABSOLUTE'],
    ['environment/link', 'here/../tests'],
    ['environment/skills/greeting/link', '../../Dockerfile'],
    ['instruction.md', '../secret/test.sh'],
    ['tests', '../secret'],
    ['tests', '.'],
  ])('does not follow %s to %s', async (path, target) => {
    writeFiles(at('secret'), { 'test.sh': 'secret' });
    const folder = writeTask(at('t'), {
      'test.sh': '',
      [path]: null,
      ...(path === 'tests' && { 'tests/test.sh': null }),
    });
    symlinkSync('.', at('t/environment/here'));
    symlinkSync(target === 'ABSOLUTE' ? at('secret') : target, at('t', path));
    expect(await reason(folder)).toMatch(new RegExp(`^${path}.* not followed`));
  });

  test('reports a link among tasks and does not follow it', async () => {
    writeTask(at('b/real'));
    symlinkSync(writeTask(at('elsewhere')), at('b/linked'));
    expect((await load(at('b'))).leftOut).toMatchObject([
      { task: 'linked', reason: expect.stringContaining('is a link') },
    ]);
  });

  test('names a Git LFS pointer as the cause', async () => {
    const pointer = 'version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n';
    expect(await reason(writeTask(at('t'), { 'environment/a.png': pointer }))).toMatch(
      /^environment\/a.png is a Git LFS pointer/,
    );
  });

  test('refuses a huge file, deep folders and a pipe without reading them', async () => {
    truncateSync(`${writeTask(at('a'), { 'environment/big': '' })}/environment/big`, MAX_FILE_BYTES + 1);
    expect(await reason(at('a'))).toBe('environment/big is larger than the limit of 1 GiB.');
    expect(await reason(writeTask(at('b'), { [`tests/${'d/'.repeat(MAX_TREE_DEPTH)}x`]: '' }))).toContain(
      'deeper than the limit',
    );
    execFileSync('mkfifo', [`${writeTask(at('c'))}/tests/pipe`]);
    expect(await reason(at('c'))).toContain('tests/pipe is neither');
  });
});

describe('a suite', () => {
  test('names its tasks, by paths relative to itself or by where they usually lie', async () => {
    writeTask(at('s/somewhere/x'));
    writeTask(at('s/tasks/y'));
    const pairs = [
      { benchmark: 'mine', task: 'one', path: 'somewhere\\x' },
      { benchmark: 'mine', task: 'y' },
      { benchmark: 'mine', task: 'z' },
    ];
    writeFiles(at('s'), { 'suite.json': suite(pairs) });
    expect(await load(at('s/suite.json'))).toMatchObject({
      pairs: [{ benchmark: 'mine', task: 'one' }, { task: 'y' }],
      leftOut: [{ task: 'z', reason: expect.stringContaining('no such task') }],
    });
  });

  test("picks one of a skill's evals", async () => {
    const evals = [1, 2].map((id) => ({ id, prompt: `P${id}`, expected_output: 'x' }));
    writeSkill(at('skill'), { 'evals/evals.json': JSON.stringify({ evals }) });
    writeFiles(at(), { 'suite.json': suite([{ benchmark: 'b', task: 'eval-2', path: 'skill/evals' }]) });
    expect((await task(at('suite.json'))).instruction).toBe('P2');
  });

  test('leaves out a pair whose skills are not those that it lists', async () => {
    writeFiles(at(), {
      'suite.json': suite([{ benchmark: 'b', task: 't', path: writeTask(at('t')), skills: ['pdf'] }]),
    });
    expect(await reason(at('suite.json'))).toBe('The suite lists the skills pdf, but the task has greeting.');
  });

  test('is refused when it is empty or of a later version', async () => {
    writeFiles(at(), {
      'a.json': suite([]),
      'b.json': '{"schema_version": 2, "pairs": [{"benchmark": "b", "task": "t"}]}',
    });
    await expect(load(at('a.json'))).rejects.toThrow('pairs: is empty');
    await expect(load(at('b.json'))).rejects.toThrow('schema_version: must be 1');
  });
});

describe('fetched names', () => {
  const fetched = (name, path = '') => `${fetchedFolder(environment(), name)}/${path}`;

  test('say how to fetch what is not there yet', async () => {
    await expect(load('tessl')).rejects.toThrow('Run `skillfit fetch tessl`');
    await expect(load('paper-607')).rejects.toThrow('Run `skillfit fetch paper`');
    await expect(paperPrompt(environment(), 'paper-meta')).rejects.toThrow('Run `skillfit fetch paper`');
    writeFiles(fetched('paper'), { 'data/screening.json': suite([{ benchmark: 'docops', task: 'a' }]) });
    await expect(load('paper-607')).rejects.toThrow('paper-607 needs docops, which has not been fetched');
  });

  test('give the benchmarks, the suites and the prompts', async () => {
    writeTask(fetched('skillsbench', 'tasks/a'));
    writeTask(fetched('skillsbench', 'tasks-extra/b'));
    writeRubricTask(fetched('tessl', 'tasks/c'));
    const pairs = [
      { benchmark: 'skillsbench', task: 'b' },
      { benchmark: 'tessl', task: 'c', path: 'tasks/c', skills: ['greeting'] },
    ];
    writeFiles(fetched('paper'), { 'data/selected.json': suite(pairs), 'prompts/no_meta_baseline.md': 'Rewrite.' });
    expect(await names(['skillsbench', fetched('skillsbench', 'tasks/a')])).toEqual(['skillsbench/a', 'skillsbench/b']);
    expect(await names('paper-103')).toEqual(['skillsbench/b', 'tessl/c']);
    expect(await paperPrompt(environment(), 'paper-no-meta')).toBe('Rewrite.');
  });
});
