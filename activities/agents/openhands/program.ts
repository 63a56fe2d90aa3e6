import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FINISHED } from '../endings';
import { openaiApi } from '../outside/openai-api';
import type { Program } from '../outside/program';
import { placeholders } from '../outside/relay';
import { folderOf } from '../outside/volume';
import { software, VERSION } from './software';
import { tools } from './tools';

const driver = readFileSync(join(__dirname, 'driver.py'), 'utf8');

/** The driver comes on stdin with the job, so that no word of it is matched by a model's `pkill -f`. */
const LOADER = 'import json,sys;job=json.load(sys.stdin);exec(job["driver"])';

export const openhands: Program = {
  name: 'openhands',
  version: VERSION,
  software,
  api: openaiApi,
  toolset: { tools, convention: null },
  acting: ['terminal', 'file_editor'],
  launch: (task) => ({
    argv: [`${folderOf(software)}/bin/openhands`, '-I', '-X', 'utf8', '-c', LOADER],
    variables: {},
    input: JSON.stringify({ driver, ...task, ...placeholders }),
  }),
  status(tool, output) {
    const code = tool === 'terminal' ? /\[Command finished with exit code (\d+)\]$/.exec(output)?.[1] : undefined;
    const exitCode = code === undefined ? null : Number(code);
    const error = /^(\[An error occurred during execution\.\]|Error (validating|executing) |Tool '.*' not found)/;
    return { failed: Boolean(exitCode) || error.test(output), exitCode };
  },
  endOf({ code, stdout, stderr }) {
    const status = code === 0 ? stdout.trim().split('\n').at(-1) : undefined;
    if (status === 'stuck') return { ending: 'silent', reason: 'OpenHands stopped the model for repeating itself.' };
    return status === 'finished' ? FINISHED : stderr;
  },
};
