import type Docker from 'dockerode';
import { z } from 'zod';
import { Fault } from '../../config/faults';
import type { Task, TreeEntry } from '../../config/records/task';
import type { Container } from './container';
import { copy, findCopies, removeCopies } from './copies';
import { quote } from './quote';

/** What is learnt of an image once, and kept in a label of the image that rollouts start from. */
export const imageFacts = z.object({
  /** The image's own, as is `entrypoint`. */
  user: z.string(),
  entrypoint: z.array(z.string()),
  workdir: z.string(),
  volumes: z.array(z.string()),
  /** The agent's. `owner` is `uid:gid`. */
  home: z.string(),
  owner: z.string(),
  /** Where the task's bundle was. */
  copies: z.array(copy),
  /** The real paths of `~/.claude/skills` and `~/skills`. */
  skillFolders: z.array(z.string()),
});
export type ImageFacts = z.infer<typeof imageFacts>;

/** Takes the task's bundle out of a container of its image, and makes the folders that every rollout needs. */
export async function survey(
  container: Container,
  task: Task,
  bundle: TreeEntry[],
  image: Docker.ImageInspectInfo,
): Promise<ImageFacts> {
  const { User: user = '', Entrypoint, Volumes } = image.Config;
  const workdir = task.environment.workdir || image.Config.WorkingDir || '/';
  await container.step(
    'find the programs that skillfit needs',
    'type head tar stat mkdir rm xargs id sleep >/dev/null',
  );
  const agent = task.agent.user ?? user;
  const [owner = '', home = '/'] = (await identify(container, agent, 'echo "$(id -u):$(id -g)"; echo ~')).split('\n');
  if (task.scoring.kind === 'verifier') await identify(container, task.scoring.user ?? user, ':');

  const copies = await findCopies(container, bundle);
  await removeCopies(container, bundle, copies);
  const folders = await container.step(
    'make its folders',
    `set -e
    mkdir -p /logs/{agent,verifier,artifacts}; chmod 777 /logs/{agent,verifier,artifacts}
    for folder in ${quote(workdir, home, `${home}/.claude`)}; do
      [[ -d $folder ]] || { mkdir -p "$folder"; chown ${owner} "$folder"; }
    done
    cd -P ${quote(home)}
    for folder in .claude/skills skills; do readlink -f "$folder" || echo "$PWD/$folder"; done`,
  );
  return {
    user,
    entrypoint: [Entrypoint ?? []].flat().filter(Boolean),
    workdir,
    volumes: Object.keys(Volumes ?? {}),
    home,
    owner,
    copies,
    skillFolders: folders.toString().trim().split('\n'),
  };
}

/** Runs a script as a user that the image may not have. */
async function identify(container: Container, user: string, script: string): Promise<string> {
  const name = user.replace(/:.*/, '');
  if (!/^\d*$/.test(name) && (await container.job('', { script: `id ${quote(name)}`, seconds: 60 })).exitCode !== 0) {
    throw new Fault('task', `Its image has no user named ${name}.`);
  }
  return (await container.job(user, { script, seconds: 60 })).output;
}
