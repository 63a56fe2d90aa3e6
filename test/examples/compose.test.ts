import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageRoot } from '../../config/package';
import { Project } from '../support/project';

interface Service {
  image?: string;
  restart?: string;
  command: string[];
  healthcheck?: object;
  ports?: { host_ip?: string; published: string }[];
  environment: Record<string, string>;
}

/** What Compose makes of the file, beside a `.env` with this text. */
function configured(dotenv: string): Record<string, Service> {
  const folder = mkdtempSync(join(tmpdir(), 'skillfit-compose-'));
  try {
    copyFileSync(join(packageRoot, 'docker-compose.yml'), join(folder, 'docker-compose.yml'));
    writeFileSync(join(folder, '.env'), dotenv);
    const env = { PATH: process.env.PATH, HOME: folder };
    const json = execFileSync('docker-compose', ['config', '--format', 'json'], { cwd: folder, env, stdio: 'pipe' });
    return JSON.parse(json.toString()).services;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

let services: Record<string, Service>;
beforeAll(() => {
  services = configured('SKILLFIT_STORE_SECRET=sesame\nOPENAI_API_KEY=model-key\n');
});

const named = (wanted: (service: Service) => unknown) => Object.keys(services).filter((name) => wanted(services[name]));

test('the stack does not start without a secret for the store', () => {
  expect(() => configured('')).toThrow(/SKILLFIT_STORE_SECRET.*docs\/compose\.md/);
});

test('only Temporal, its Web UI and the store are published, on loopback', () => {
  const ports = Object.values(services).flatMap((service) => service.ports ?? []);
  expect(ports.map((port) => `${port.host_ip}:${port.published}`).sort()).toEqual([
    '127.0.0.1:7233',
    '127.0.0.1:8233',
    '127.0.0.1:8333',
  ]);
});

test('every image but the one built here is pinned', () => {
  expect(named(({ image = '' }) => !/:\d+\.\d+/.test(image))).toEqual(['worker']);
});

test('every service that stays up has a health check', () => {
  expect(named(({ healthcheck }) => healthcheck)).toEqual(named(({ restart }) => restart));
});

test("model keys reach the worker alone, which also has the store's secret", () => {
  expect(named(({ environment }) => environment?.OPENAI_API_KEY)).toEqual(['worker']);
  expect(named(({ environment }) => environment?.AWS_SECRET_ACCESS_KEY === 'sesame')).toEqual(['store', 'worker']);
});

test('the worker is given only flags that it has', async () => {
  await using project = new Project();
  const [command, ...words] = services.worker.command;
  const help = (await project.succeed(command, '--help')).split(/\s+/);
  expect(help).toEqual(expect.arrayContaining(words.filter((word) => word.startsWith('--'))));
});
