import type { Register } from '../command';
import { register as adapt } from './adapt';
import { register as cancel } from './cancel';
import { register as check } from './check';
import { register as doctor } from './doctor';
import { register as draft } from './draft';
import { register as evaluate } from './evaluate';
import { register as evolve } from './evolve';
import { register as exportCells } from './export';
import { register as fetchSource } from './fetch';
import { register as fit } from './fit';
import { register as init } from './init';
import { register as list } from './list';
import { register as pause } from './pause';
import { register as rejudge } from './rejudge';
import { register as report } from './report';
import { register as resume } from './resume';
import { register as retry } from './retry';
import { register as run } from './run';
import { register as select } from './select';
import { register as show } from './show';
import { register as status } from './status';
import { register as worker } from './worker';

/** By the heading under which `--help` lists them. */
export const commands: Record<string, Register[]> = {
  'Getting ready:': [init, doctor, fetchSource, check],
  'Experiments:': [run, evaluate, select, adapt, evolve],
  'For skill authors:': [draft, fit],
  'Watching and steering:': [list, status, pause, resume, retry, cancel, worker],
  'Results:': [report, show, exportCells, rejudge],
};
