import type { State } from '../../config/records/campaign';
import type { LeftOut } from '../../config/records/task';
import type { CampaignData, Damage } from './data';
import { fitResult, type FitResult } from './fit';
import { groupBy } from './groups';
import { failuresOf, type Failures } from './labels';
import { provenanceOf, type Provenance } from './provenance';
import { spendingOf, type Spending } from './spending';
import { studyResult, type StudyResult } from './study';

/** All that is reported of a campaign. `--json` prints this. */
export interface Results {
  id: string;
  state: State['state'];
  reason: string | null;
  cells: { scored: number; unscored: number };
  experiments: (StudyResult | FitResult)[];
  /** Why cells are unscored, the commonest reason first. */
  unscored: { reason: string; cells: number }[];
  leftOut: LeftOut[];
  damaged: Damage[];
  failures: Failures | null;
  spending: Spending;
  provenance: Provenance;
}

export function analyse(data: CampaignData): Results {
  const { plan, state, rollouts, leftOut, damaged } = data;
  const failures = failuresOf(data);
  const unscored = rollouts.filter(({ score }) => score === null);
  return {
    id: plan.id,
    state: state?.state ?? 'running',
    reason: state?.reason ?? null,
    cells: { scored: rollouts.length - unscored.length, unscored: unscored.length },
    experiments: plan.campaign.experiments.map((experiment) =>
      experiment.kind === 'fit' ? fitResult(data, experiment) : studyResult(data, experiment, failures),
    ),
    unscored: [...groupBy(unscored, ({ reason }) => reason ?? 'No reason was recorded.')]
      .map(([reason, own]) => ({ reason, cells: own.length }))
      .sort((a, b) => b.cells - a.cells),
    leftOut,
    damaged,
    failures,
    spending: spendingOf(data),
    provenance: provenanceOf(data),
  };
}
