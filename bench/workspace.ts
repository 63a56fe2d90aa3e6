import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { WrittenCampaign } from '../config/campaign';
import { stopEmbedded } from '../test/support/temporal';
import { secondsOf } from './measure';
import { outputOf } from './output';

/** A user's folder, in which the installed command runs with the embedded server and the folder store. */
export class Workspace implements AsyncDisposable {
  readonly folder: string;
  readonly home: string;
  readonly variables: NodeJS.ProcessEnv;

  constructor(
    parent: string,
    private readonly installed: string,
  ) {
    this.folder = mkdtempSync(join(parent, 'project-'));
    this.home = join(this.folder, '.skillfit');
    this.variables = { ...process.env, SKILLFIT_HOME: this.home, SKILLFIT_STORE: '', TEMPORAL_ADDRESS: '' };
  }

  path(...parts: string[]): string {
    return join(this.folder, ...parts);
  }

  skillfit(...args: string[]): Promise<string> {
    return outputOf(join(this.installed, 'dist/client/cli.js'), args, { cwd: this.folder, env: this.variables });
  }

  write(campaign: WrittenCampaign): string {
    const file = this.path(`${campaign.name ?? 'bench'}.json`);
    writeFileSync(file, JSON.stringify(campaign));
    return file;
  }

  /** Times `skillfit run`, from a stopped server to the command's end. Every one of `rollouts` must score 1. */
  async run(campaign: WrittenCampaign, rollouts: number): Promise<number> {
    const file = this.write(campaign);
    await stopEmbedded(this.home);
    const seconds = await secondsOf(() => this.skillfit('run', file));
    // A server that lingers would take time from whatever is measured next.
    await stopEmbedded(this.home);
    const rows = (await this.skillfit('export', campaign.name ?? 'bench', '--format', 'jsonl')).trim().split('\n');
    const passed = rows.filter((row) => (JSON.parse(row) as { score: unknown }).score === 1).length;
    if (passed !== rollouts || rows.length !== rollouts) {
      throw new Error(`${rollouts} rollouts should have scored 1, and ${passed} of ${rows.length} did.`);
    }
    return seconds;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await stopEmbedded(this.home);
    rmSync(this.folder, { recursive: true, force: true });
  }
}
