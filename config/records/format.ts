import { z } from 'zod';

/** Every stored record carries this. A change to a record's shape raises it and brings a migration. */
export const FORMAT = 1;
export const format = z.literal(FORMAT);

/** The SHA-256 of a blob, in hex. */
export const hash = z.string().regex(/^[0-9a-f]{64}$/);
export type Hash = string;

/** An ISO 8601 time in UTC. */
export const time = z.string();

/** `input` counts the whole prompt; the cache figures are parts of it. */
export const usage = z.object({ input: z.number(), output: z.number(), cacheRead: z.number(), cacheWrite: z.number() });
export type Usage = z.infer<typeof usage>;

/** What some model calls took. A null is unknown, never 0. */
export const spend = z.object({ calls: z.int(), usage: usage.nullable(), costUsd: z.number().nullable() });
export type Spend = z.infer<typeof spend>;
