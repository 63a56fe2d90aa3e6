import { randomUUID } from 'node:crypto';
import {
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  paginateListObjectsV2,
  PutObjectCommand,
  S3Client,
  type HeadObjectOutput,
} from '@aws-sdk/client-s3';
import type { Variables } from '../../config/environment';
import { Fault, InputError, isFault, messageOf } from '../../config/faults';
import type { Store } from './store';

const ATTEMPTS = 4;
const CONNECT_MS = 5_000;
const SILENCE_MS = 30_000;
/** Hidden from listings, as every name with a leading dot is. */
const PROBE_KEY = '.conditional-writes';

const PRECONDITION_FAILED = 412;
/** Two conditional writes overlapped, and neither is known to have won. */
const CONFLICT = 409;
const BUSY = [408, CONFLICT, 429];
const NEEDS_A_PERSON = [501, 507];

interface Failure {
  name?: string;
  $metadata?: { httpStatusCode?: number; attempts?: number };
}

const statusOf = (error: unknown): number | undefined => (error as Failure).$metadata?.httpStatusCode;

function kindOf(error: unknown): 'held' | 'passing' {
  const { name } = error as Failure;
  const status = statusOf(error);
  if (name === 'CredentialsProviderError') return 'held';
  if (status === undefined || status < 300 || BUSY.includes(status) || name === 'RequestTimeout') return 'passing';
  return status < 500 || NEEDS_A_PERSON.includes(status) ? 'held' : 'passing';
}

function clientOf(variables: Variables): S3Client {
  const endpoint = variables.AWS_ENDPOINT_URL_S3 || variables.AWS_ENDPOINT_URL || undefined;
  if (endpoint && !/^https?:\/\/./.test(endpoint)) {
    throw new InputError(`AWS_ENDPOINT_URL must begin with http:// or https://, and is ${endpoint}.`);
  }
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = variables;
  return new S3Client({
    endpoint,
    forcePathStyle: endpoint !== undefined,
    region: variables.AWS_REGION || variables.AWS_DEFAULT_REGION || 'us-east-1',
    followRegionRedirects: true,
    // With none given, the SDK looks in its usual places: a profile, or the machine's role.
    credentials:
      accessKeyId && secretAccessKey
        ? { accessKeyId, secretAccessKey, sessionToken: variables.AWS_SESSION_TOKEN || undefined }
        : undefined,
    maxAttempts: ATTEMPTS,
    requestHandler: { connectionTimeout: CONNECT_MS, socketTimeout: SILENCE_MS },
    // Many servers other than Amazon's refuse the newer checksum headers. The signature covers the body anyway.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
  });
}

/** A store in a bucket, at `s3://bucket/prefix`, on any server that honours `If-None-Match` on writes. */
export class S3Store implements Store {
  private readonly client: S3Client;
  private readonly bucket: string;
  private readonly prefix: string[];
  private conditional: Promise<void> | undefined;

  constructor(
    private readonly url: string,
    variables: Variables,
  ) {
    const [bucket, ...prefix] = url.slice('s3://'.length).split('/');
    if (!bucket) throw new InputError(`SKILLFIT_STORE names no bucket: ${url}. Write it as s3://bucket/prefix.`);
    this.bucket = bucket;
    this.prefix = prefix;
    this.client = clientOf(variables);
  }

  get(key: string): Promise<Buffer | undefined> {
    return this.at(key, async (object) => {
      try {
        const { Body } = await this.client.send(new GetObjectCommand(object));
        return Buffer.from((await Body?.transformToByteArray()) ?? []);
      } catch (error) {
        if ((error as Failure).name === 'NoSuchKey') return undefined;
        throw error;
      }
    });
  }

  async has(key: string): Promise<boolean> {
    return (await this.head(key)) !== undefined;
  }

  async create(key: string, value: Buffer): Promise<boolean> {
    await (this.conditional ??= this.requireConditionalWrites().catch((error: unknown) => {
      this.conditional = undefined;
      throw error;
    }));
    return this.writeOnce(key, value);
  }

  async put(key: string, value: Buffer): Promise<void> {
    await this.at(key, (object) => this.client.send(new PutObjectCommand({ ...object, Body: value })));
  }

  list(folder: string): Promise<string[]> {
    return this.at(folder, async ({ Bucket, Key }) => {
      const Prefix = Key && `${Key}/`;
      const names = new Set<string>();
      for await (const page of paginateListObjectsV2({ client: this.client }, { Bucket, Prefix, Delimiter: '/' })) {
        for (const value of page.Contents ?? []) names.add(value.Key?.slice(Prefix.length) ?? '');
        for (const below of page.CommonPrefixes ?? []) names.add(below.Prefix?.slice(Prefix.length, -1) ?? '');
      }
      return [...names].filter((name) => name !== '' && !name.startsWith('.')).sort();
    });
  }

  async remove(key: string): Promise<void> {
    await this.at(key, (object) => this.client.send(new DeleteObjectCommand(object)));
  }

  private head(key: string): Promise<HeadObjectOutput | undefined> {
    return this.at(key, (object) =>
      this.client.send(new HeadObjectCommand(object)).catch((error: unknown) => {
        if (statusOf(error) === 404) return undefined;
        throw error;
      }),
    );
  }

  /** The write is marked, since a repeat of one whose answer was lost is refused just as a rival's is. */
  private writeOnce(key: string, value: Buffer): Promise<boolean> {
    const writer = randomUUID();
    return this.at(key, async (object) => {
      const write = { ...object, Body: value, IfNoneMatch: '*', Metadata: { writer } };
      for (let attempt = 1; ; attempt += 1) {
        try {
          await this.client.send(new PutObjectCommand(write));
          return true;
        } catch (error) {
          if (statusOf(error) === PRECONDITION_FAILED) return (await this.head(key))?.Metadata?.writer === writer;
          if (statusOf(error) !== CONFLICT || attempt === ATTEMPTS) throw error;
        }
      }
    });
  }

  private async requireConditionalWrites(): Promise<void> {
    const probe = (): Promise<boolean> => this.writeOnce(PROBE_KEY, Buffer.from('written once'));
    if ((await probe()) && (await probe())) {
      throw new Fault(
        'held',
        `The server behind ${this.url} ignores If-None-Match, so two workers could overwrite each other's records. ` +
          'Use one with conditional writes (Amazon S3, or a current MinIO or SeaweedFS), or a shared folder.',
      );
    }
  }

  private async at<T>(key: string, request: (object: { Bucket: string; Key: string }) => Promise<T>): Promise<T> {
    const parts = key.split('/');
    if (parts.includes('..')) throw new Error(`A store key may not leave the store: ${key}`);
    try {
      return await request({ Bucket: this.bucket, Key: [...this.prefix, ...parts].filter(Boolean).join('/') });
    } catch (error) {
      throw isFault(error) ? error : this.faultOf(error);
    }
  }

  private faultOf(error: unknown): Fault {
    const status = statusOf(error);
    // A server's own wording may quote the access key, so only the error's name is kept.
    const cause = status && status >= 300 ? `HTTP ${status}, ${(error as Failure).name}` : messageOf(error);
    return kindOf(error) === 'passing'
      ? new Fault(
          'passing',
          `The store ${this.url} is not answering (${cause}). Check its server and AWS_ENDPOINT_URL.`,
        )
      : new Fault(
          'held',
          `The store ${this.url} cannot be used (${cause}). Check that the bucket exists and has room, and that ` +
            'AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY may list, read, write and delete in it.',
        );
  }
}
