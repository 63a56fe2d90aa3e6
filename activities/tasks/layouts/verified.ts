import { InputError } from '../../../config/faults';
import { FORMAT, type Hash } from '../../../config/records/format';
import type { Task, TreeEntry } from '../../../config/records/task';
import { addBundle, documentEntries, withoutEvals } from '../../skills/bundle';
import type { Folder } from '../folder';
import { below, snapshot, under } from '../snapshot';
import { readCompose, type Compose } from './compose';
import { docopsSkills } from './docops';
import { cleanInstruction } from './instruction';
import type { LoadContext } from './layout';
import { networkOf, refuseFeatures, type Settings } from './settings';

export interface VerifiedParts {
  settings: Settings;
  /** The file that the settings came from. */
  label: string;
  instruction: string;
  /** The names of the two hidden folders, which are also their names in the container. */
  tests: string;
  solution: string;
}

/** The build context, with its Dockerfile under that name. */
function buildContext(files: TreeEntry[], { context, dockerfile }: Compose['build']): TreeEntry[] {
  const folder = context.replace(/\/$/, '');
  refuseFeatures('The compose file', { 'a build context outside environment/': /^(\.\.|\/)/.test(folder) });
  const entries = folder === '.' ? files : below(folder, files, `environment/${folder}`);
  const recipe = entries.find(({ path }) => path === dockerfile);
  if (!recipe) throw new InputError(`environment/ holds no ${dockerfile}. Add one, or set docker_image.`);
  return [...entries.filter(({ path }) => path !== 'Dockerfile'), { ...recipe, path: 'Dockerfile' }];
}

/** A task with an environment and a verifier of its own, as Harbor and SkillsBench define them. */
export async function loadVerified(folder: Folder, parts: VerifiedParts, context: LoadContext): Promise<Task> {
  const { blobs } = context;
  const { agent, verifier, environment, solution, metadata } = parts.settings;
  const compose = await readCompose(folder);
  folder.locate(`${parts.tests}/test.sh`);

  let files = folder.has('environment')
    ? await snapshot(blobs, folder, 'environment', (path, names) =>
        path.startsWith('skills/') ? withoutEvals(path, names) : names,
      )
    : [];
  let skills = below('skills', files, 'environment/skills');
  if (documentEntries(skills).length === 0) {
    const shared = await (context.suiteSkills?.() ?? docopsSkills(folder, metadata.doc_type, context));
    if (shared.length > 0) {
      // The Dockerfile may copy `skills/`, so the shared skills join the build context.
      skills = shared;
      files = [...files.filter(({ path }) => !/^skills(\/|$)/.test(path)), ...under('skills', shared)];
    }
  }
  const skill = await addBundle(blobs, skills);

  const builds = files.some(({ path }) => path === 'Dockerfile');
  const image = environment.docker_image || (builds ? null : compose.image);
  const hasRecipe = builds || folder.has('environment/docker-compose.yaml');
  refuseFeatures(parts.label, {
    'files in environment/ beside a docker_image, with no Dockerfile to copy them':
      image && !hasRecipe && files.some(({ path }) => !/^(skills(\/|$)|\.git(keep|ignore)$)/.test(path)),
    'skills that lie only in the image (skills_dir)': environment.skills_dir && skill === null,
  });

  const hidden = async (name: string): Promise<{ files: Hash; folder: string }> => {
    return { files: await blobs.addTree(await snapshot(blobs, folder, name)), folder: `/${name}` };
  };
  const { healthcheck } = environment;
  return {
    format: FORMAT,
    instruction: cleanInstruction(parts.instruction),
    skill,
    inputs: null,
    environment: {
      image,
      context: image === null ? await blobs.addTree(buildContext(files, compose.build)) : null,
      buildSeconds: environment.build_timeout_sec,
      workdir: environment.workdir || compose.workdir,
      variables: { ...compose.variables, ...environment.env },
      cpus: compose.cpus ?? environment.cpus ?? null,
      memoryMb: compose.memoryMb ?? environment.memory_mb ?? environment.memory ?? null,
      network: compose.offline ? 'none' : networkOf(parts.settings),
      healthcheck: healthcheck
        ? {
            command: healthcheck.command,
            intervalSeconds: healthcheck.interval_sec,
            timeoutSeconds: healthcheck.timeout_sec,
            startSeconds: healthcheck.start_period_sec,
            retries: healthcheck.retries,
          }
        : null,
      host: compose.host,
    },
    agent: { seconds: agent.timeout_sec, user: agent.user ?? compose.user },
    scoring: {
      kind: 'verifier',
      ...(await hidden(parts.tests)),
      seconds: verifier.timeout_sec,
      user: verifier.user ?? compose.user,
      variables: verifier.env,
    },
    solution: folder.has(`${parts.solution}/solve.sh`)
      ? { ...(await hidden(parts.solution)), variables: solution.env }
      : null,
  };
}
