import { z } from 'zod';

export const providers = {
  openai: { api: 'openai', baseUrl: 'https://api.openai.com/v1', apiKeyEnv: 'OPENAI_API_KEY' },
  anthropic: { api: 'anthropic', baseUrl: 'https://api.anthropic.com', apiKeyEnv: 'ANTHROPIC_API_KEY' },
  openrouter: { api: 'openai', baseUrl: 'https://openrouter.ai/api/v1', apiKeyEnv: 'OPENROUTER_API_KEY' },
  ollama: { api: 'openai', baseUrl: 'http://127.0.0.1:11434/v1', apiKeyEnv: undefined },
} as const;

export const variableName = z
  .string()
  .regex(/^[A-Za-z_][A-Za-z0-9_]*$/, 'must be the name of an environment variable, not its value');

export const tiers = ['frontier', 'moderate', 'weak'] as const;
export type Tier = (typeof tiers)[number];

const usd = z.number().nonnegative();

const baseUrl = z
  .url({ protocol: /^https?$/, error: 'must be a URL that starts with http:// or https://' })
  .refine((url) => !/^[^/]*\/\/[^/]*@|\?/.test(url), 'must hold no password or query: name the key in apiKeyEnv');

const writtenModel = z.strictObject({
  api: z.enum(['openai', 'anthropic']).default('openai').describe('The API that the server speaks.'),
  model: z.string().min(1).describe("The model's name on that server."),
  baseUrl: baseUrl.optional().describe("The server. By default the API's maker, with its usual key."),
  apiKeyEnv: variableName.optional().describe('The variable that holds the key, read by the worker.'),
  concurrency: z.int().min(1).max(1024).default(8).describe('Requests in flight, per worker.'),
  price: z
    .strictObject({ input: usd, output: usd, cacheRead: usd.optional(), cacheWrite: usd.optional() })
    .optional()
    .describe('USD per million tokens.'),
  params: z.record(z.string(), z.json()).default({}).describe('Sent as given with every request.'),
  tier: z.enum(tiers).optional(),
  contextWindow: z.int().min(256).optional().describe('In tokens. Evidence is cut to fit it.'),
  toolCalls: z
    .enum(['native', 'text'])
    .default('native')
    .describe('`text` reads one fenced command per reply, for servers with no tool calling.'),
});

export type WrittenModel = z.input<typeof writtenModel>;
export type ModelSpec = z.output<typeof writtenModel> & { baseUrl: string };

const shorthandPattern = new RegExp(`^(${Object.keys(providers).join('|')})/(.+)$`);
const shorthandHelp = `must be provider/model, where the provider is one of ${Object.keys(providers).join(', ')}`;

/** Spells out `provider/model`, or gives undefined for any other text. */
export function expandShorthand(shorthand: string): WrittenModel | undefined {
  const [, provider, model] = shorthandPattern.exec(shorthand) ?? [];
  return model === undefined ? undefined : { ...providers[provider as keyof typeof providers], model };
}

export const modelSpec = z
  .union([z.string().regex(shorthandPattern, shorthandHelp), writtenModel])
  .transform((written): ModelSpec => {
    const spec = typeof written === 'string' ? writtenModel.parse(expandShorthand(written)) : written;
    // A maker's key goes to the maker alone: a model with its own address gets only the key that it names.
    if (spec.baseUrl !== undefined) return { ...spec, baseUrl: spec.baseUrl };
    const maker = providers[spec.api];
    return { ...spec, baseUrl: maker.baseUrl, apiKeyEnv: spec.apiKeyEnv ?? maker.apiKeyEnv };
  });
