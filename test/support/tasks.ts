import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** Contents by relative path. Null leaves a default file out. Files that end in `.sh` are executable. */
export type Files = Record<string, string | Buffer | null>;

export const SKILL = `---
name: greeting
description: Use when asked to write a greeting.
---

# Greeting

Write the greeting to the file that the task names.
`;

export const INSTRUCTION = 'Write the word hello to /app/answer.txt.';

/** The command that solves the task of `writeTask`. */
export const SOLUTION = 'echo hello > /app/answer.txt';

const VERIFIER = `#!/bin/bash
if [ "$(cat /app/answer.txt 2>/dev/null)" = hello ]; then reward=1 status=passed; else reward=0 status=failed; fi
echo "test_answer $status"
echo '{"results": {"tests": [{"name": "test_answer", "status": "'$status'"}]}}' > /logs/verifier/ctrf.json
echo $reward > /logs/verifier/reward.txt
`;

/** A fresh folder, which is removed when its scope ends: `using folder = scratchFolder()`. */
export function scratchFolder(): Disposable & { path: string } {
  const path = realpathSync(mkdtempSync(join(tmpdir(), 'skillfit-')));
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }) };
}

export function writeFiles(folder: string, files: Files): string {
  mkdirSync(folder, { recursive: true });
  for (const [path, content] of Object.entries(files)) {
    if (content === null) continue;
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content, { mode: path.endsWith('.sh') ? 0o755 : 0o644 });
  }
  return folder;
}

/** A tiny offline Harbor task in `folder`, with the skill `greeting`, a bash verifier and a solution. */
export function writeTask(folder: string, overrides: Files = {}): string {
  return writeFiles(folder, {
    'task.toml': '[environment]\nnetwork_mode = "no-network"\n',
    'instruction.md': `${INSTRUCTION}\n`,
    'environment/Dockerfile': 'FROM python:3.12-slim\nWORKDIR /app\n',
    'environment/skills/greeting/SKILL.md': SKILL,
    'tests/test.sh': VERIFIER,
    'solution/solve.sh': `#!/bin/bash\n${SOLUTION}\n`,
    ...overrides,
  });
}

export const RUBRIC = {
  context: 'The agent greets the person in inputs/name.txt.',
  checklist: [
    { name: 'File exists', description: 'answer.txt was written', max_score: 1 },
    { name: 'Greets by name', description: 'It greets the person in the input', max_score: 3 },
  ],
};

/** A rubric task in the Tessl dataset's layout. Load it with `image: 'python:3.12-slim'` to skip the default image. */
export function writeRubricTask(folder: string, overrides: Files = {}): string {
  return writeFiles(folder, {
    'task.md': 'Write a greeting for the person in inputs/name.txt to answer.txt.\n',
    'inputs/name.txt': 'world\n',
    'rubrics/task-completion.json': JSON.stringify(RUBRIC),
    'skills/greeting/SKILL.md': SKILL,
    ...overrides,
  });
}

/** A skill folder, with no evals unless the overrides bring them. */
export function writeSkill(folder: string, overrides: Files = {}): string {
  return writeFiles(folder, { 'SKILL.md': SKILL, ...overrides });
}
