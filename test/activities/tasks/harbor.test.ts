import { INSTRUCTION, SKILL, writeFiles, writeTask } from '../../support/tasks';
import { loading } from './loading';

const { at, task, reason, paths, text, load } = loading();
const withToml = (toml) => writeTask(at('t'), { 'task.toml': toml });
const withCompose = (yaml, files = {}) => writeTask(at('t'), { 'environment/docker-compose.yaml': yaml, ...files });

describe('a Harbor task', () => {
  test('keeps its tests and solution apart from its environment and skills', async () => {
    const loaded = await task(withToml(''));
    expect(loaded).toMatchObject({
      instruction: INSTRUCTION,
      inputs: null,
      agent: { seconds: 1800, user: null },
      environment: { image: null, network: 'public', buildSeconds: 600 },
      scoring: { kind: 'verifier', folder: '/tests', seconds: 600 },
      solution: { folder: '/solution' },
    });
    expect(await paths(loaded.environment.context)).toEqual(['Dockerfile', 'skills/greeting/SKILL.md']);
    expect(await paths(loaded.skill)).toEqual(['greeting/SKILL.md']);
    expect(await paths(loaded.scoring.files)).toEqual(['test.sh']);
    expect(await paths(loaded.solution.files)).toEqual(['solve.sh']);
  });

  test('takes its settings in old and new spellings, and ignores unknown keys', async () => {
    const toml = `surprise = 1
      [task]
      name = "any Shape"
      [agent]
      timeout_sec = "90"
      user = 1000
      [verifier]
      timeout_sec = 30.0
      env = { KEY = "\${API_KEY}" }
      [solution.env]
      N = 3
      [environment]
      cpus = 8
      memory = "1.5G"
      gpus = 0
      allow_internet = false
      workdir = "/srv"
      healthcheck = { command = "true", retries = 9 }`;
    expect(await task(withToml(toml))).toMatchObject({
      agent: { seconds: 90, user: '1000' },
      scoring: { seconds: 30, variables: { KEY: '${API_KEY}' } },
      solution: { variables: { N: '3' } },
      environment: { cpus: 8, memoryMb: 1536, network: 'none', workdir: '/srv', healthcheck: { retries: 9 } },
    });
  });

  test('needs neither a skill nor a solution, nor a Dockerfile beside a ready image', async () => {
    const files = {
      'environment/skills/greeting/SKILL.md': null,
      'solution/solve.sh': null,
      'environment/Dockerfile': null,
    };
    const loaded = await task(writeTask(at('t'), { ...files, 'task.toml': 'environment.docker_image = "ready:1"' }));
    expect(loaded).toMatchObject({ skill: null, solution: null, environment: { image: 'ready:1', context: null } });
  });

  test('does not show the canary to the agent', async () => {
    const instruction = '<!-- harbor-canary GUID 1 -->\n\nDo it.\n# canary birds\n';
    expect((await task(writeTask(at('t'), { 'instruction.md': instruction }))).instruction).toBe(
      'Do it.\n# canary birds',
    );
  });

  test("keeps loose files among its skills, and a skill's evals out of the bundle and the image", async () => {
    const files = { 'environment/skills/README.md': 'x', 'environment/skills/greeting/evals/evals.json': '{}' };
    const loaded = await task(writeTask(at('t'), files));
    expect(await paths(loaded.skill)).toEqual(['README.md', 'greeting/SKILL.md']);
    expect((await paths(loaded.environment.context)).join()).not.toContain('evals');
  });

  test.each([
    ['[[steps]]\nname = "a"', 'steps'],
    ['[[environment.mcp_servers]]\nname = "a"', 'mcp_servers'],
    ['environment.gpus = 1', 'gpus'],
    ['environment.os = "Windows"', 'os = "windows"'],
    ['agent.network_mode = "allowlist"', 'allowlist'],
    ['verifier.network_mode = "no-network"', 'another for the verifier'],
    ['verifier.environment_mode = "separate"', 'separate verifier'],
    ['[verifier.environment]\ncpus = 1', 'separate verifier'],
    ['environment.memory = "lots"', 'task.toml: environment.memory: must be a size'],
    ['agent.timeout_sec = 0', 'agent.timeout_sec'],
    ['[agent', 'task.toml is not valid TOML'],
    ['a = 1\nb = ?', 'at line 2.'],
  ])('is left out for %j', async (toml, named) => {
    expect(await reason(withToml(toml))).toContain(named);
  });

  test.each(['task.toml', 'instruction.md', 'tests/test.sh', 'environment/Dockerfile'])(
    'is left out without %s',
    async (path) => {
      expect(await reason(writeTask(at('t'), { [path]: null }))).toContain(path.split('/').at(-1));
    },
  );

  test('is the same task when Windows saved its text', async () => {
    const clean = { 'task.toml': '[agent]\ntimeout_sec = 5\n', 'instruction.md': 'One.\nTwo.\n' };
    const saved = Object.entries(clean).map(([path, content]) => [path, `\uFEFF${content.replaceAll('\n', '\r\n')}`]);
    expect(await task(writeTask(at('a'), Object.fromEntries(saved)))).toEqual(await task(writeTask(at('b'), clean)));
  });

  test('is left out, with the remedy, when its text is not UTF-8', async () => {
    const files = { 'instruction.md': Buffer.from('\uFEFFHi', 'utf16le') };
    expect(await reason(writeTask(at('t'), files))).toBe('instruction.md is not UTF-8 text. Save it as UTF-8.');
  });
});

describe('a compose file', () => {
  test('gives the task what main asks for, without the plumbing that is meant for Harbor', async () => {
    const { environment } = await task(
      withCompose(`services:
  main:
    build: { context: "\${CONTEXT_DIR}" }
    image: \${MAIN_IMAGE_NAME}
    command: [sh, -c, sleep infinity]
    network_mode: \${NETWORK_MODE:-bridge}
    environment: ["A=\${A}", "B=x=$$y", C, "D=\${D:?needed}", "TEST_DIR=\${TEST_DIR}"]
    volumes:
      - \${HOST_AGENT_LOGS_PATH:-./logs}:\${ENV_AGENT_LOGS_PATH:-/logs/agent}
      - \${HOME}/.config/cloud:/root/cloud:ro
      - scratch:/scratch
    deploy: { resources: { limits: { cpus: "\${CPUS}", memory: 512m } } }`),
    );
    expect(environment.variables).toEqual({ A: '${A:-}', B: 'x=$y', C: '${C:-}', D: '${D}', TEST_DIR: '/tests' });
    expect(environment).toMatchObject({ image: null, cpus: null, memoryMb: 512 });
    const mounts = [{ source: '${HOME}/.config/cloud', target: '/root/cloud', readOnly: true }];
    expect(environment.host).toEqual({ mounts, network: false, privileged: false });
  });

  test("records a wish for the host's network and for privileges", async () => {
    const { environment } = await task(withCompose('services: { main: { network_mode: host, privileged: true } }'));
    expect(environment.host).toEqual({ mounts: [], network: true, privileged: true });
  });

  test('may choose another context and Dockerfile', async () => {
    const yaml = 'services: { main: { build: { context: ./app/, dockerfile: Other } } }';
    const { environment } = await task(withCompose(yaml, { 'environment/app/Other': 'FROM other' }));
    expect(await paths(environment.context)).toEqual(['Dockerfile', 'Other']);
    expect(await text(environment.context, 'Dockerfile')).toBe('FROM other');
  });

  test.each([
    ['{ main: {}, db: {}, api: {} }', 'further services (db, api)'],
    ['{ db: {} }', 'further services (db)'],
    ['{ main: { cap_add: [SYS_ADMIN] } }', 'cap_add'],
    ['{ main: { command: serve } }', 'a command other than'],
    ['{ main: { build: { args: { A: 1 } } } }', 'build.args'],
    ['{ main: { build: .. } }', 'outside environment/'],
    ['{ main: { volumes: ["./data:/data"] } }', "the task's own files"],
    ['{ main: { environment: { URL: "http://${HOST}/" } } }', 'inside the value of URL'],
  ])('leaves the task out for the services %s', async (services, named) => {
    expect(await reason(withCompose(`services: ${services}`))).toContain(named);
  });
});

describe('a task.md task', () => {
  const write = (document, files = {}) =>
    writeFiles(at('t'), {
      'task.md': document,
      'environment/Dockerfile': 'FROM scratch',
      'verifier/test.sh': 'true',
      'oracle/solve.sh': 'true',
      ...files,
    });

  test('has its settings in front matter, and its prompt in that section', async () => {
    const document =
      '---\nsandbox: { cpus: 2 }\noracle: { env: { A: b } }\n---\nNotes\n\n## Prompt\n\nDo it.\n\n## Output\nA file.\n';
    expect(await task(write(document))).toMatchObject({
      instruction: 'Do it.\n\n## Output\nA file.',
      environment: { cpus: 2 },
      scoring: { folder: '/verifier' },
      solution: { folder: '/oracle', variables: { A: 'b' } },
    });
  });

  test('has its whole body as the prompt where there is no such section', async () => {
    expect((await task(write('---\n---\nDo it.\n'))).instruction).toBe('Do it.');
  });

  test.each([
    ['Do it.', {}, 'must open with front matter'],
    ['---\nscenes: [a]\n---\nDo it.', {}, 'scenes'],
    ['---\n---\nDo it.\n## user-persona\nShy.', {}, 'simulated user'],
    [
      '---\n---\nDo it.',
      { 'verifier/verifier.md': '---\nverifier: { strategies: { a: { type: llm-judge } } }\n---\n' },
      'llm-judge',
    ],
  ])('is left out for %j %j', async (document, files, named) => {
    expect(await reason(write(document, files))).toContain(named);
  });
});

describe('a DocOps task', () => {
  const write = (name, type, files = { 'environment/skills/greeting/SKILL.md': null }) => {
    writeFiles(at('docops/skills'), {
      'doc/SKILL.md': SKILL,
      'xlsx/SKILL.md': SKILL,
      'xlsx/a.bin': Buffer.from([0, 255]),
    });
    return writeTask(at('docops/tasks', name), { 'task.toml': `metadata.doc_type = "${type}"`, ...files });
  };

  test("gets the repository's skills for its doc_type, in its bundle and its build context", async () => {
    const loaded = await task(write('a', 'Word+excel'));
    expect(await paths(loaded.skill)).toEqual(['doc/SKILL.md', 'xlsx/SKILL.md', 'xlsx/a.bin']);
    expect(await paths(loaded.environment.context)).toContain('skills/doc/SKILL.md');
  });

  test('prefers its own skills', async () => {
    expect(await paths((await task(write('a', 'word', {}))).skill)).toEqual(['greeting/SKILL.md']);
  });

  test("prefers the suite's skills to its doc_type, wherever the suite is among the sources", async () => {
    const folder = write('a', 'excel');
    const pairs = [{ benchmark: 'docops', task: 'a', path: folder, skill_paths: ['skills/doc'] }];
    writeFiles(at(), { 'suite.json': JSON.stringify({ pairs }) });
    const loaded = await load([folder, at('suite.json')]);
    expect(await paths(loaded.pairs[0].skill)).toEqual(['doc/SKILL.md']);
    expect(await load([at('suite.json'), folder])).toEqual(loaded);
  });

  test('is left out when the repository lacks its skill', async () => {
    expect(await reason(write('a', 'ppt'))).toBe('skills/pptx is missing.');
  });
});
