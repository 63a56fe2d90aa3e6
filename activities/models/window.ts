import { z } from 'zod';
import type { ModelSpec } from '../../config/model';
import { rootOf } from './api';
import type { Transport } from './transport';
import { within } from './wait';

const ASK_MS = 5000;

const size = z.int().positive().optional().catch(undefined);

const entry = z.object({
  id: z.string().optional(),
  name: z.string().optional(),
  max_model_len: size, // vLLM, SGLang
  context_length: size, // OpenRouter, Ollama
  max_input_tokens: size, // Anthropic
});

const answer = z.object({
  data: z.array(entry).default([]),
  models: z.array(entry).default([]),
  default_generation_settings: z.object({ n_ctx: size }).optional(), // llama.cpp
});

/** Ollama tells only of a model that is loaded, and OpenAI not at all. */
export function servedWindow(transport: Transport, spec: ModelSpec, signal: AbortSignal): Promise<number | undefined> {
  const names = [spec.model, `${spec.model}:latest`];
  return within(ASK_MS, signal, async (limited) => {
    for (const path of ['/v1/models', '/props', '/api/ps']) {
      const told = answer.safeParse(await transport.ask(spec, rootOf(spec) + path, limited)).data;
      if (!told) continue;
      const own = [...told.data, ...told.models].find(({ id, name }) => names.includes(id ?? name ?? ''));
      const window =
        own?.max_model_len ?? own?.context_length ?? own?.max_input_tokens ?? told.default_generation_settings?.n_ctx;
      if (window) return window;
    }
    return undefined;
  });
}
