import type { LocalModel } from './models';

/** The most that every model on the list was trained for. */
export const CONTEXT_WINDOW = 8192;

// ChatML, as a Go template. Ollama learns from it that calls come as JSON after <tool_call>.
const TEMPLATE = `{{- if or .System .Tools }}<|im_start|>system
{{ .System }}
{{- if .Tools }}

# Tools

These functions can be called:
<tools>
{{- range .Tools }}
{"type": "function", "function": {{ .Function }}}
{{- end }}
</tools>

Write each call as JSON between these tags:
<tool_call>
{"name": <function-name>, "arguments": <args-json-object>}
</tool_call>
{{- end }}<|im_end|>
{{ end }}
{{- range .Messages }}
{{- if eq .Role "user" }}<|im_start|>user
{{ .Content }}<|im_end|>
{{ else if eq .Role "tool" }}<|im_start|>user
<tool_response>
{{ .Content }}
</tool_response><|im_end|>
{{ else if eq .Role "assistant" }}<|im_start|>assistant
{{ .Content }}
{{- if .ToolCalls }}
{{- range .ToolCalls }}<tool_call>
{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
</tool_call>
{{- end }}
{{- end }}<|im_end|>
{{ end }}
{{- end }}<|im_start|>assistant
`;

/** Ollama's recipe for a model whose files lie beside it. */
export function modelfile({ files: [weights], prefill = '' }: LocalModel): string {
  return [
    `FROM ./${weights.endsWith('.gguf') ? weights : ''}`,
    `TEMPLATE """${TEMPLATE}${prefill}"""`,
    'PARAMETER stop <|im_end|>',
    `PARAMETER num_ctx ${CONTEXT_WINDOW}`,
    // Ollama's default penalises repeated tokens, and a rewrite is mostly repetition.
    'PARAMETER repeat_penalty 1',
  ].join('\n');
}
