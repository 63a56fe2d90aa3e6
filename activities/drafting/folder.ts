import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError, messageOf } from '../../config/faults';
import { readText } from '../tasks/text';
import { gist, type DraftedTask } from './task';

const NAME = /^draft-(\d+)/;
const NOTE = 'ORIGIN.md';
const OUTLINE = '.draft-outline';

export interface Drafted {
  idea: string;
  instruction: string;
}

/** A folder of scenarios, to which drafted ones are added. Nothing that is there is changed. */
export class DraftFolder {
  private constructor(
    readonly path: string,
    /** The drafted tasks that it holds, from earlier runs too. */
    readonly tasks: Drafted[],
    private lastNumber: number,
  ) {}

  static async open(path: string): Promise<DraftFolder> {
    const entries = await (existsSync(path) ? readdir(path) : Promise.resolve([])).catch((error: unknown) => {
      throw new InputError(`${path} cannot hold tasks (${messageOf(error)}). Name a folder with --out.`);
    });
    const names = entries.filter((name) => NAME.test(name));
    const tasks: Drafted[] = [];
    for (const name of names.filter((each) => existsSync(join(path, each, 'task.md')))) {
      const instruction = await readText(join(path, name, 'task.md'));
      const note = existsSync(join(path, name, NOTE)) ? await readText(join(path, name, NOTE)) : '';
      tasks.push({ idea: /^Idea: (.+)/m.exec(note)?.[1] ?? instruction.trim().split('\n')[0] ?? '', instruction });
    }
    return new DraftFolder(path, tasks, Math.max(0, ...names.map((name) => Number(NAME.exec(name)?.[1]))));
  }

  /** Finds a folder that cannot be written to before anything is spent. */
  async create(): Promise<void> {
    try {
      await mkdir(this.path, { recursive: true });
      await rm(await mkdtemp(join(this.path, '.draft-')), { recursive: true });
    } catch (error) {
      throw new InputError(`${this.path} cannot be written to (${messageOf(error)}). Name another folder with --out.`);
    }
  }

  /** The ideas that an interrupted run paid for and did not get to. */
  async outline(): Promise<string[]> {
    const file = join(this.path, OUTLINE);
    const ideas = existsSync(file) ? (await readText(file)).split('\n') : [];
    return ideas.filter((idea) => idea !== '' && !this.tasks.some((task) => task.idea === idea));
  }

  async keepOutline(ideas: string[]): Promise<void> {
    const file = join(this.path, OUTLINE);
    await rm(file, { force: true });
    if (ideas.length > 0) await writeFile(file, ideas.join('\n'), { flag: 'wx' });
  }

  /** Writes a task whole or not at all, and gives its folder's name. */
  async add(idea: string, { instruction, inputs, items }: DraftedTask, model: string): Promise<string> {
    this.tasks.push({ idea, instruction });
    const slug = gist(idea)
      .split(' ')
      .slice(0, 5)
      .join('-')
      .replace(/(?<=^.{40}).*/u, '');
    const name = `draft-${String(++this.lastNumber).padStart(2, '0')}-${slug}`;
    // Items are named by number: a rewriter is shown their names, and an item may state the answer.
    const checklist = items.map((description, at) => ({ name: `Criterion ${at + 1}`, description, max_score: 1 }));
    const files = [
      { path: 'task.md', text: `${instruction}\n` },
      { path: 'criteria.json', text: `${JSON.stringify({ model_written: model, checklist }, null, 2)}\n` },
      {
        path: NOTE,
        text: `This task, its inputs and its rubric are model-written, by ${model}. Check them before you trust a score.\n\nIdea: ${idea}\n`,
      },
      ...inputs,
    ];
    const staging = await mkdtemp(join(this.path, '.draft-'));
    try {
      for (const { path, text } of files) {
        await mkdir(dirname(join(staging, name, path)), { recursive: true });
        await writeFile(join(staging, name, path), text, { flag: 'wx' });
      }
      await rename(join(staging, name), join(this.path, name));
    } finally {
      await rm(staging, { recursive: true, force: true });
    }
    return name;
  }
}
