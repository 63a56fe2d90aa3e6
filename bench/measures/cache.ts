import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../config/package';
import { cacheFolder } from '../../scripts/setup/cache';
import { serveLocalModel } from '../../scripts/setup/local-model';
import { startEndpoint, type Api } from '../../test/support/endpoint';
import type { Bench, Figure, Measure } from '../measure';
import { scriptedTurn, stepOf } from '../script';
import { campaignOn, writeTasks } from '../tasks';

/** The prompt as a server's cache sees it. Anthropic's markers of where to cache move along, and are no part of it. */
function promptOf({ tools, system, messages }: Record<string, unknown>): string {
  const unmarked = (key: string, value: unknown): unknown => (key === 'cache_control' ? undefined : value);
  return JSON.stringify([tools, system, messages], unmarked).replace(/]]$/, '');
}

async function extending(bench: Bench, api: Api): Promise<Figure> {
  await using endpoint = await startEndpoint((request) => scriptedTurn(request, 10));
  await using workspace = bench.workspace();
  workspace.variables.SKILLFIT_CONTAINERS = '1';
  writeTasks(workspace.path('tasks'), 1);
  await workspace.run(campaignOn(endpoint, { models: { scripted: endpoint.spec({ api }) } }), 2);
  const prompts = endpoint.requests.map(({ body }) => promptOf(body as Record<string, unknown>));
  const steps = endpoint.requests.flatMap((request, n) =>
    stepOf(request) > 0 ? [prompts[n]?.startsWith(prompts[n - 1] ?? '')] : [],
  );
  const value = (100 * steps.filter(Boolean).length) / steps.length;
  return {
    name: `Prompts that extend the last, ${api}`,
    value,
    unit: '%',
    atLeast: 100,
    note: `${steps.length} steps`,
  };
}

/** Ollama's replies do not count cached tokens. Its debug log does. */
async function hitRate(bench: Bench): Promise<Figure> {
  const figure = { name: "Prompt tokens from the local server's cache", unit: '%' };
  process.env.OLLAMA_DEBUG = '1';
  const model = await serveLocalModel();
  try {
    await using workspace = bench.workspace();
    const log = (): string => readFileSync(join(cacheFolder('ollama'), 'server.log'), 'utf8');
    const before = log().length;
    if (!/level=DEBUG/.test(log().slice(-5000))) {
      return {
        ...figure,
        value: null,
        note: 'the local model was already being served, with no debug log: stop it first',
      };
    }
    const file = workspace.write({
      models: { local: { ...model.spec, params: { max_tokens: 200, temperature: 0.3 } } },
      tasks: [join(packageRoot, 'examples/starter/tasks')],
      experiments: [{ kind: 'evaluate', executors: ['local'] }],
      repeats: bench.scaled(2),
      limits: { steps: 6 },
    });
    await workspace.skillfit('run', file);
    const calls = [
      ...log()
        .slice(before)
        .matchAll(/loading cache slot.* prompt=(\d+) used=(\d+)/g),
    ];
    const total = (group: number): number => calls.reduce((sum, call) => sum + Number(call[group]), 0);
    return {
      ...figure,
      value: (100 * total(2)) / total(1),
      note: `${model.spec.model}: ${calls.length} calls, ${total(1)} tokens`,
    };
  } finally {
    await model.stop();
  }
}

export const measure: Measure = async (bench) => [
  await extending(bench, 'openai'),
  await extending(bench, 'anthropic'),
  await hitRate(bench),
];
