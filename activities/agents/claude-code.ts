import { z } from 'zod';
import { FINISHED } from './endings';
import { anthropicApi } from './outside/anthropic-api';
import { npmPackage } from './outside/npm';
import type { Program } from './outside/program';
import { placeholders } from './outside/relay';
import { folderOf } from './outside/volume';

const VERSION = '2.1.114';

const software = npmPackage('claude-code', VERSION, {
  amd64: {
    name: '@anthropic-ai/claude-code-linux-x64',
    integrity: 'sha512-4YX0ataEGqtgmXoYf97YQnbzh0xwegH4ZFP5d5LXBlJIXAB26cSIBNBPE+Eln8evguGJ9QzmHQBhSTdOl0DQAw==',
  },
  arm64: {
    name: '@anthropic-ai/claude-code-linux-arm64',
    integrity: 'sha512-eIJaynRIzbWSmspLvrPZDXlKp+Jd3omi94sLdHznrzqRrU98eNEXNaBlcQQx1A5hbOEo2cx0QXOZV3idpeirPQ==',
  },
});

/** Left out: skills, plan mode, worktrees, scheduling, questions to a person, and the web tools, which make side calls. */
const TOOLS = [
  'Agent',
  'Bash',
  'Edit',
  'Glob',
  'Grep',
  'NotebookEdit',
  'Read',
  'TaskOutput',
  'TaskStop',
  'TodoWrite',
  'Write',
];

const FLAGS = [
  '--print',
  '--output-format=json',
  '--permission-mode=bypassPermissions',
  `--tools=${TOOLS.join(',')}`,
  '--disable-slash-commands',
  '--setting-sources=',
  '--strict-mcp-config',
  '--no-session-persistence',
];

/** The longest delay that a timer takes. The worker holds the real limits. */
const FOREVER = String(2 ** 31 - 1);

const VARIABLES = {
  ANTHROPIC_BASE_URL: placeholders.address,
  ANTHROPIC_AUTH_TOKEN: 'relayed',
  CLAUDE_CONFIG_DIR: placeholders.scratch,
  CLAUDE_CODE_TMPDIR: placeholders.scratch,
  // Lets root bypass the permission prompts.
  IS_SANDBOX: '1',
  API_TIMEOUT_MS: FOREVER,
  CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS: FOREVER,
  CLAUDE_ENABLE_BYTE_WATCHDOG: '0',
  CLAUDE_CODE_MAX_RETRIES: '0',
  CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK: '1',
  // Only the endpoint knows the model's context window.
  DISABLE_COMPACT: '1',
  CLAUDE_CODE_MAX_CONTEXT_TOKENS: '100000000',
  // A line in the system prompt that differs in each request, and would defeat prompt caches.
  CLAUDE_CODE_ATTRIBUTION_HEADER: '0',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  CLAUDE_CODE_DISABLE_POLICY_SKILLS: '1',
  DISABLE_AUTOUPDATER: '1',
  DISABLE_ERROR_REPORTING: '1',
  DISABLE_TELEMETRY: '1',
  ENABLE_TOOL_SEARCH: 'false',
};

const result = z.object({ is_error: z.boolean(), subtype: z.string(), result: z.string().optional() });

export const claudeCode: Program = {
  name: 'claude-code',
  version: VERSION,
  software,
  api: anthropicApi,
  toolset: { tools: TOOLS.map((name) => ({ name })), convention: null },
  acting: ['Bash', 'Edit', 'NotebookEdit', 'Write'],
  launch: ({ prompt, model }) => ({
    argv: [`${folderOf(software)}/claude`, ...FLAGS, `--model=${model}`],
    variables: VARIABLES,
    // A prompt that starts with a slash would be read as one of Claude Code's own commands.
    input: prompt.startsWith('/') ? `The task:\n${prompt}` : prompt,
  }),
  status(tool, output, flagged) {
    if (tool !== 'Bash') return { failed: flagged, exitCode: null };
    const code = flagged ? /^Exit code (\d+)/.exec(output)?.[1] : '0';
    return { failed: flagged, exitCode: code === undefined ? null : Number(code) };
  },
  endOf({ stdout, stderr }) {
    try {
      const said = result.parse(JSON.parse(stdout.trim().split('\n').at(-1) ?? ''));
      // A failure may come with the subtype `success`.
      return said.is_error || said.subtype !== 'success' ? (said.result ?? said.subtype) : FINISHED;
    } catch {
      return stderr;
    }
  },
};
