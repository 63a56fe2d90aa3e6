import logUpdate from 'log-update';
import { readStatus, type Status } from '../activities/oversight/status';
import type { CampaignRecords } from '../activities/store/campaign';
import { plain, say } from './output';
import { armLines, countText, headline, holdLines } from './status-lines';

const TERMINAL_MS = 500;
/** With no terminal, the least time between two lines that only count. */
const LINE_MS = 15_000;

interface View {
  show(status: Status): void;
  notice(text: string): void;
  clear(): void;
}

function terminalView(): View {
  const redraw = logUpdate.create(process.stderr, { showCursor: true });
  return {
    show: (status) => redraw(plain([headline(status), ...armLines(status), ...holdLines(status)].join('\n'))),
    notice(text) {
      redraw.clear();
      say(text);
    },
    clear: () => redraw.clear(),
  };
}

function lineView(): View {
  let last = { at: 0, ended: -1, holds: '' };
  return {
    show(status) {
      const ended = status.scored + status.unscored;
      const holds = JSON.stringify([status.state, status.waiting.map(({ reason }) => reason).sort()]);
      if (holds === last.holds && (ended === last.ended || Date.now() - last.at < LINE_MS)) return;
      last = { at: Date.now(), ended, holds };
      const arms = Object.entries(status.arms).map(([arm, count]) => `${arm} ${countText(count)}`);
      say([`${headline(status)} [${arms.join(', ')}]`, ...holdLines(status)].join('\n'));
    },
    notice: say,
    clear: () => undefined,
  };
}

/** Shows a campaign's progress on stderr until it is disposed of. */
export function showProgress(records: CampaignRecords): Disposable {
  const view = process.stderr.isTTY ? terminalView() : lineView();
  const named = new Set<string>();
  let timer: NodeJS.Timeout | undefined;
  let stopped = false;
  const tick = async (): Promise<void> => {
    const began = Date.now();
    // The store's faults are the worker's to report. Here they only cost a frame.
    const status = await readStatus(records).catch(() => undefined);
    if (stopped) return;
    for (const { benchmark, task, reason } of status?.failedChecks ?? []) {
      const line = `Left out ${benchmark}/${task}: ${reason}`;
      if (!named.has(line)) view.notice(line);
      named.add(line);
    }
    if (status) view.show(status);
    timer = setTimeout(() => void tick(), Math.max(TERMINAL_MS, 20 * (Date.now() - began)));
  };
  void tick();
  return {
    [Symbol.dispose]() {
      stopped = true;
      clearTimeout(timer);
      view.clear();
    },
  };
}
