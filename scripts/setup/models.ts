import type { WrittenModel } from '../../config/model';

export interface LocalModel {
  /** Its name on the local server. */
  name: string;
  /** The maker's repository on Hugging Face. */
  repository: string;
  /** The weights come first: one GGUF file, or safetensors with what describes them. */
  files: [string, ...string[]];
  gigabytes: number;
  /** What safetensors are reduced to as they are imported. */
  quantize?: 'q4_K_M' | 'q8_0';
  /** What each of its replies starts with. */
  prefill?: string;
  toolCalls: NonNullable<WrittenModel['toolCalls']>;
}

const SAFETENSORS: LocalModel['files'] = [
  'model.safetensors',
  'config.json',
  'generation_config.json',
  'special_tokens_map.json',
  'tokenizer.json',
  'tokenizer_config.json',
];

/** Best first. All are under Apache 2.0, need no account, and use the ChatML format. */
export const localModels: LocalModel[] = [
  {
    name: 'qwen3-1.7b',
    repository: 'Qwen/Qwen3-1.7B-GGUF',
    files: ['Qwen3-1.7B-Q8_0.gguf'],
    gigabytes: 1.8,
    // An empty thought turns its thinking off, which would take minutes a step on a CPU.
    prefill: '<think>\n\n</think>\n\n',
    toolCalls: 'native',
  },
  {
    name: 'qwen2.5-1.5b',
    repository: 'Qwen/Qwen2.5-1.5B-Instruct-GGUF',
    files: ['qwen2.5-1.5b-instruct-q4_k_m.gguf'],
    gigabytes: 1.1,
    toolCalls: 'native',
  },
  {
    name: 'smollm2-1.7b',
    repository: 'HuggingFaceTB/SmolLM2-1.7B-Instruct',
    files: SAFETENSORS,
    gigabytes: 3.4,
    quantize: 'q4_K_M',
    toolCalls: 'text',
  },
  {
    name: 'smollm2-360m',
    repository: 'HuggingFaceTB/SmolLM2-360M-Instruct',
    files: SAFETENSORS,
    gigabytes: 0.7,
    quantize: 'q8_0',
    toolCalls: 'text',
  },
];
