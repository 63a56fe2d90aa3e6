import { posix } from 'node:path';
import { Fault } from '../../config/faults';
import type { Hash } from '../../config/records/format';
import type { TreeEntry } from '../../config/records/task';
import { isOffline, type Networks } from './access';
import { unpack, type ArchiveEntry, type Archives } from './archive';
import { changedFiles, type ChangedFile } from './changes';
import type { Container } from './container';
import { fillCopies, removeCopies, type Copy } from './copies';
import type { Crowding } from './crowding';
import { answered } from './engine';
import type { ReadyImage } from './images';
import { spawn } from './process';
import { quote } from './quote';
import {
  Wrecked,
  type CommandResult,
  type FileResult,
  type Sandbox,
  type SandboxProcess,
  type SandboxRequest,
  type VerifierRun,
} from './sandbox';
import { Shell } from './shell';
import { awaitHealth, runEntrypoint } from './startup';

/** How much is read of a reward file or a test report. */
export const MAX_REPORT_BYTES = 16 << 20;

/** Prints `\0name\0text\0` for each file, so that what a stray program prints falls between them. */
const COLLECT = String.raw`show() {
    [[ -f $2 ]] || return 0
    LC_ALL=C IFS= read -r -N ${MAX_REPORT_BYTES} text <"$2"
    printf '\0%s\0%s\0' "$1" "$text"
  }
  for file in /sys/fs/cgroup/memory{.events,/memory.oom_control}; do show counters "$file"; done
  cd /logs/verifier 2>/dev/null || exit 0
  for name in reward.txt reward.json *ctrf*.json; do show "$name" "$name"; done`;

/** What the engine would have written, had it set up a network. */
const HOSTS = String.raw`printf '127.0.0.1\tlocalhost\n::1\tlocalhost ip6-localhost ip6-loopback\n' >/etc/hosts`;

export interface Parts {
  container: Container;
  crowding: Crowding;
  image: ReadyImage;
  archives: Archives;
  networks: Networks;
  /** The folders that are not on the container's own file system. */
  mounted: string[];
  resolve: (variables: Record<string, string>) => string[];
}

/** A task's container through one rollout: set up for an arm, worked in by the agent, then verified. */
export class TaskContainer implements Sandbox {
  readonly workdir: string;
  readonly skillsFolder: string;
  readonly alone: boolean;
  private readonly container: Container;
  private readonly user: string;
  private readonly shell: Shell;
  private readonly copies: Copy[];
  private readonly inputsFolder: string;
  private networks: string[];

  constructor(
    private readonly request: SandboxRequest,
    private readonly parts: Parts,
  ) {
    const { image } = parts;
    this.container = parts.container;
    this.workdir = image.workdir;
    this.skillsFolder = posix.join(image.home, '.claude/skills');
    this.alone = request.alone ?? false;
    this.inputsFolder = posix.join(image.workdir, 'inputs');
    this.user = request.task.agent.user ?? image.user;
    this.shell = new Shell(this.container, this.user, image.workdir, parts.crowding);
    this.copies = [...image.copies, ...image.skillFolders.map((to) => ({ from: '.', to }))];
    this.networks = [parts.networks.agent];
  }

  async setUp(): Promise<void> {
    const { task, skill } = this.request;
    const { image, archives } = this.parts;
    // A volume starts from the image's first content, whatever was removed from it since.
    if (image.volumes.length > 0) await removeCopies(this.container, await this.entries(task.skill), image.copies);
    const tar = await this.tar(skill, this.inputsFolder, task.inputs, () =>
      archives.under(this.inputsFolder, task.inputs),
    );
    const owned = [...(skill ? image.skillFolders : []), ...(task.inputs ? [this.inputsFolder] : [])];
    const chown =
      image.owner === '0:0' || owned.length === 0 ? '' : `&& { chown -R ${image.owner} ${quote(...owned)}; true; }`;
    const first = isOffline(this.parts.networks) ? HOSTS : ':';
    if (owned.length === 0) await this.container.step('start', first);
    else await this.container.step('take the skills and inputs', `${first} && ${unpack(tar)} ${chown}`, tar);
    await runEntrypoint(this.container, image);
    await awaitHealth(this.container, task, image.user);
  }

  run(command: string, seconds: number): Promise<CommandResult> {
    return this.shell.run(command, seconds);
  }

  readFile(path: string, maxBytes: number): Promise<FileResult<{ content: Buffer; size: number }>> {
    return this.shell.readFile(path, maxBytes);
  }

  writeFile(path: string, content: Buffer): Promise<FileResult<null>> {
    return this.shell.writeFile(path, content);
  }

  spawn(argv: string[], variables: Record<string, string>): Promise<SandboxProcess> {
    this.container.touched = true;
    const pairs = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
    return spawn(this.container, this.user, argv, pairs);
  }

  async afterTimeout(seconds: number): Promise<void> {
    await this.parts.crowding.afterTimeout('The agent', seconds).catch((error: unknown) => {
      // The verifier meets the same wreck, and that is where it is judged.
      if (!(error instanceof Wrecked)) throw error;
    });
  }

  async solve(): Promise<CommandResult> {
    const { solution, agent } = this.request.task;
    if (!solution) throw new Fault('task', 'It has no reference solution.');
    await this.joinTaskNetwork();
    await this.install(solution, 'solve.sh', null, '');
    const exports = this.parts.resolve(solution.variables).map((pair) => `export ${quote(pair)}; `);
    return this.run(`(${exports.join('')}${launch(`${solution.folder}/solve.sh`)})`, agent.seconds);
  }

  async verify(): Promise<VerifierRun> {
    const { task, skill } = this.request;
    const { scoring } = task;
    if (scoring.kind !== 'verifier') throw new Fault('task', 'It has no verifier.');
    await this.joinTaskNetwork();
    const [arm, original] = await Promise.all([this.entries(skill), this.entries(task.skill)]);
    const kept = new Set(original.map(({ path }) => path));
    await removeCopies(
      this.container,
      arm.filter(({ path }) => !kept.has(path)),
      this.copies,
    );
    const afresh = `[[ -d /logs ]] || rm -f /logs
      rm -rf /logs/verifier && mkdir -p -m 777 /logs/verifier ${quote(this.workdir)} &&`;
    await this.install(scoring, 'test.sh', task.skill, afresh);
    const exports = this.parts.resolve(scoring.variables).map((pair) => `export ${quote(pair)}; `);
    const user = scoring.user ?? this.parts.image.user;
    this.container.closeChannel(user);
    const { output, exitCode } = await this.container.job(user, {
      script: `${exports.join('')}cd ${quote(this.workdir)}; ${launch(`${scoring.folder}/test.sh`)}`,
      seconds: scoring.seconds,
    });
    if (exitCode === null) await this.parts.crowding.afterTimeout('The verifier', scoring.seconds);
    const collected = (await this.container.step('give the reward', COLLECT)).toString();
    const { counters = '', ...files } = Object.fromEntries(
      [...collected.matchAll(/\0([^\0]*)\0([^\0]*)\0/g)].map(([, name, text]) => [name!, text!]),
    );
    // A verifier whose tests were killed goes on to write a 0.
    await this.parts.crowding.afterWork(counters);
    return { output, timedOut: exitCode === null, files };
  }

  async changedFiles(): Promise<ChangedFile[]> {
    const { task, skill } = this.request;
    const skills = new Set(fillCopies(await this.entries(skill), this.copies, []).map(({ path }) => path));
    const inputs = await this.parts.archives.under(this.inputsFolder, task.inputs);
    const hashes = new Map(inputs.flatMap((it) => (it.type === 'file' ? [[it.path, it.blob] as const] : [])));
    return this.container.guard(() => changedFiles(this.container, this.parts.image, skills, hashes));
  }

  [Symbol.asyncDispose](): Promise<void> {
    this.container.remove();
    return Promise.resolve();
  }

  private async entries(bundle: Hash | null): Promise<TreeEntry[]> {
    return bundle ? this.parts.archives.blobs.readTree(bundle) : [];
  }

  /** A bundle in all its copies, and a tree's files in a folder. */
  private tar(
    bundle: Hash | null,
    folder: string,
    tree: Hash | null,
    files: () => Promise<ArchiveEntry[]>,
  ): Promise<Buffer> {
    const { archives, image, mounted } = this.parts;
    return archives.get(JSON.stringify([image.tag, mounted, bundle, folder, tree]), async () => [
      ...fillCopies(await this.entries(bundle), this.copies, mounted),
      ...(await files()),
    ]);
  }

  /** Makes the verifier's or the solution's folder afresh. Its shell scripts lose any CRLF, and can be run. */
  private async install(
    { files, folder }: { files: Hash; folder: string },
    main: string,
    bundle: Hash | null,
    first: string,
  ): Promise<void> {
    const { archives } = this.parts;
    const runnable = async (entry: TreeEntry): Promise<ArchiveEntry> => {
      if (entry.type !== 'file' || !entry.path.endsWith('.sh')) return entry;
      const content = await archives.blobs.read(entry.blob);
      const isMain = entry.path === `${folder}/${main}`;
      if (!isMain && !content.includes('\r\n')) return entry;
      return {
        type: 'text',
        path: entry.path,
        text: new TextDecoder().decode(content).replaceAll('\r\n', '\n'),
        executable: isMain || entry.executable,
      };
    };
    const tar = await this.tar(bundle, folder, files, async () =>
      Promise.all((await archives.under(folder, files)).map(runnable)),
    );
    await this.container.step(`take ${folder}`, `${first} rm -rf ${quote(folder)} && ${unpack(tar)}`, tar);
  }

  private async joinTaskNetwork(): Promise<void> {
    const [now, wanted] = [this.networks, this.parts.networks.verifier];
    const { docker, api } = this.container;
    this.networks = wanted;
    await this.container.guard(async () => {
      for (const name of now.filter((it) => !wanted.includes(it))) {
        await answered(docker.getNetwork(name).disconnect({ Container: api.id }));
      }
      for (const name of wanted.filter((it) => !now.includes(it) && it !== 'none')) {
        await answered(docker.getNetwork(name).connect({ Container: api.id }));
      }
    });
  }
}

/** A script runs by its `#!` line, and under bash when it has none. */
function launch(script: string): string {
  return `exec bash -c '"$0"; exit' ${quote(script)}`;
}
