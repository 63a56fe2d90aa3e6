import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CreateBucketCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { freePort } from '../../workers/embedded/ports';

const BUCKET = 'skillfit';
const credentials = { accessKeyId: 'test-access-key', secretAccessKey: 'test-secret-key' };

export interface S3Server extends AsyncDisposable {
  /** `s3://bucket`, to which a prefix may be added. */
  url: string;
  endpoint: string;
  /** The `AWS_…` variables that reach it. */
  variables: Record<string, string>;
}

/** A real S3 server (SeaweedFS's `weed`, from PATH) on loopback, with one empty bucket. It holds writes for its first 15 s. */
export async function startS3(): Promise<S3Server> {
  const folder = await mkdtemp(join(tmpdir(), 'skillfit-s3-'));
  const identities = [
    {
      name: 'test',
      actions: ['Admin', 'Read', 'Write', 'List'],
      credentials: [{ accessKey: credentials.accessKeyId, secretKey: credentials.secretAccessKey }],
    },
  ];
  await writeFile(join(folder, 's3.json'), JSON.stringify({ identities }));
  const names = ['master', 'volume', 'filer', 's3'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const ports = new Set<number>();
  while (ports.size < names.length) ports.add(await freePort());
  const portOf = Object.fromEntries([...ports].map((port, index) => [names[index], port]));
  const flags = {
    ...portOf,
    dir: folder,
    ip: '127.0.0.1',
    'ip.bind': '127.0.0.1',
    'master.telemetry': false,
    'master.raftHashicorp': true,
    'master.electionTimeout': '500ms',
    'master.volumeSizeLimitMB': 1024,
    'volume.max': 32,
    'volume.minFreeSpace': '100MiB',
    'filer.localSocket': join(folder, 'filer.sock'),
    s3: true,
    's3.config': join(folder, 's3.json'),
    's3.localSocket': join(folder, 's3.sock'),
    's3.port.iceberg': 0,
  };
  const weed = spawn(
    'weed',
    [`-logdir=${folder}`, 'server', ...Object.entries(flags).map(([name, value]) => `-${name}=${value}`)],
    {
      cwd: folder,
      env: { PATH: process.env.PATH, HOME: folder },
      stdio: ['ignore', 'ignore', 'pipe'],
    },
  );
  let log = '';
  weed.stderr.on('data', (chunk: Buffer) => (log = (log + chunk.toString()).slice(-2000)));
  await once(weed, 'spawn');
  const ended = once(weed, 'exit');
  const stop = async (): Promise<void> => {
    weed.kill('SIGKILL');
    await ended;
    await rm(folder, { recursive: true, force: true });
    // It also listens on Unix sockets that no flag moves.
    for (const part of ['master', 'volume', 'filer', 's3']) {
      await rm(`/tmp/seaweedfs-${part}-grpc-${portOf[`${part}.port.grpc`]}.sock`, { force: true });
    }
  };

  const endpoint = `http://127.0.0.1:${portOf['s3.port']}`;
  const client = new S3Client({ endpoint, credentials, region: 'us-east-1', forcePathStyle: true, maxAttempts: 1 });
  const deadline = Date.now() + 90_000;
  const untilDone = async (request: () => Promise<unknown>): Promise<void> => {
    while (
      !(await request().then(
        () => true,
        (error: Error) => error.name.startsWith('BucketAlready'),
      ))
    ) {
      if (weed.exitCode !== null || Date.now() > deadline) {
        await stop();
        throw new Error(`weed did not start:\n${log}`);
      }
      await sleep(100);
    }
  };
  await untilDone(() => client.send(new CreateBucketCommand({ Bucket: BUCKET })));
  await untilDone(() => client.send(new PutObjectCommand({ Bucket: BUCKET, Key: '.ready', Body: 'ready' })));
  client.destroy();
  return {
    url: `s3://${BUCKET}`,
    endpoint,
    variables: {
      AWS_ENDPOINT_URL: endpoint,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
      AWS_EC2_METADATA_DISABLED: 'true',
    },
    [Symbol.asyncDispose]: stop,
  };
}
