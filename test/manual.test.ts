import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'yaml';
import { EVERYDAY_NAMES } from '../activities/rewriting/leakage';
import { createProgram } from '../client/program';
import { packageRoot } from '../config/package';
import { parseCampaign } from '../config/parse';

const pages = [
  'README.md',
  'CONTRIBUTING.md',
  'examples/README.md',
  ...readdirSync(join(packageRoot, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const read = (page: string) => readFileSync(join(packageRoot, page), 'utf8');
const blocks = (language: string) =>
  pages.flatMap((page) =>
    [...read(page).matchAll(new RegExp(`\`\`\`${language}\\n([^]*?)\`\`\``, 'g'))].map(([, text]) => [page, text]),
  );

/** Parses a command as the program would, and gives the name of the action that would have run. */
function parseOnly(line: string): string | undefined {
  const words = line
    .replace(/ (?:[>|#]|&&).*/, '')
    .trim()
    .match(/'[^']*'|"[^"]*"|\S+/g)!
    .map((word) => word.replace(/^(['"])(.*)\1$/, '$2'));
  const program = createProgram();
  let reached;
  for (const command of program.commands)
    command.action(() => void (reached = command.name())).configureOutput({ writeErr: () => undefined });
  program.parse(words.slice(words.indexOf('skillfit') + 1), { from: 'user' });
  return reached;
}

const COMMAND = /^(?:\w+=\S+ )*(?:npx )?skillfit (\w+)/;

it.each(
  blocks('(?:sh|bash)').flatMap(([page, text]) =>
    text
      .replaceAll('\\\n', '')
      .split('\n')
      .filter((line) => COMMAND.test(line))
      .map((line) => [page, line]),
  ),
)('%s shows a command that the program takes: %s', (_page, line) =>
  expect(parseOnly(line)).toBe(COMMAND.exec(line)?.[1]),
);

it.each(createProgram().commands.map((command) => [command.name(), command]))(
  'the help of %s ends on an example that it takes',
  (name, command) => {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(parseOnly(/\nExample:\n {2}(.*)/.exec(help)?.[1] ?? '')).toBe(name);
  },
);

it.each(blocks('yaml'))('%s shows a campaign, or a part of one, that is valid', (page, text) => {
  const shown = parse(text);
  const models = shown.models ?? { some: 'ollama/some' };
  const whole = {
    models,
    tasks: ['tasks'],
    experiments: [{ kind: 'evaluate', executors: Object.keys(models) }],
    ...shown,
  };
  expect(() => parseCampaign(whole, page)).not.toThrow();
});

it.each(pages)('the links in %s lead somewhere', (page) => {
  const anchorsOf = (file: string) =>
    [...read(file).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, path, anchor]) => {
    const file = path ? join(dirname(page), path) : page;
    return !existsSync(join(packageRoot, file)) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

it('lists the names that the gate exempts', () => {
  const listed = /everyday names:\s+```text([^`]*)```/.exec(read('docs/method.md'))?.[1];
  expect(listed?.trim().split(/\s+/)).toEqual([...EVERYDAY_NAMES]);
});
