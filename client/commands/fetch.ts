import { existsSync } from 'node:fs';
import {
  benchmarkNames,
  fetchedFolder,
  paperSuites,
  pins,
  type Pin,
  type SourceName,
} from '../../activities/tasks/fetched';
import { readEnvironment } from '../../config/environment';
import { InputError } from '../../config/faults';
import { command, type Register } from '../command';
import { interruption } from '../interrupt';
import { plain, print, printJson, say } from '../output';

const NAMES = [...Object.keys(pins), ...paperSuites.keys()].join(', ');

function sourcesOf(name: string): SourceName[] {
  if (paperSuites.has(name)) return ['paper', ...benchmarkNames];
  if (Object.hasOwn(pins, name)) return [name as SourceName];
  throw new InputError(`There is no source named ${name}. Choose from ${NAMES}.`);
}

/** One line that is redrawn on a terminal, and a line every five seconds elsewhere. */
async function progressLine(): Promise<Disposable & { show: (line: string) => void }> {
  const redraw = process.stderr.isTTY ? (await import('log-update')).default.stderr : undefined;
  let shownAt = 0;
  return {
    show(line) {
      if (Date.now() - shownAt < (redraw ? 100 : 5000)) return;
      shownAt = Date.now();
      (redraw ?? say)(plain(`  ${line}`));
    },
    [Symbol.dispose]: () => redraw?.clear(),
  };
}

export const register: Register = (program) => {
  command(
    program,
    'fetch <source>',
    `Download a benchmark at the paper's revision: ${NAMES}.`,
    'skillfit fetch skillsbench',
  )
    .summary("Download the paper's benchmarks, suites and prompts.")
    .option('--from <url-or-path>', "a mirror or a local copy: a git repository, or tessl's tasks.zip")
    .option('--json', 'print the result as JSON')
    .action(async (source: string, { from, json }: { from?: string; json?: boolean }) => {
      const names = sourcesOf(source);
      if (from !== undefined && names.length > 1) {
        throw new InputError(
          `--from serves one source, and ${source} needs ${names.join(', ')}. Fetch each by its name.`,
        );
      }
      const { fetchSource } = await import('../../activities/tasks/fetching/fetch');
      const environment = readEnvironment();
      const stop = new AbortController();
      const { signal } = stop;
      void interruption().then(() => stop.abort());
      const fetched = names.map((name) => ({
        source: name,
        revision: pins[name].revision,
        folder: fetchedFolder(environment, name),
      }));
      try {
        for (const { source: name, revision, folder } of fetched) {
          const pin: Pin = pins[name];
          const there = existsSync(folder);
          say(there ? `${name} has already been fetched.` : `Fetching ${name} at ${revision.slice(0, 12)}.`);
          if (there) continue;
          using line = await progressLine();
          await fetchSource(pin, from ?? pin.url, folder, {
            variables: environment.variables,
            signal,
            progress: line.show,
          });
        }
      } catch (error) {
        if (!signal.aborted) throw error;
        process.exitCode = 130;
        return say('Stopped. Nothing half-made was kept.');
      }
      if (json) printJson(fetched);
      else print(fetched.map(({ folder }) => folder).join('\n'));
    });
};
