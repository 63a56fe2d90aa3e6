import type { VNode } from 'preact';
import type { Outcome } from '../../../config/records/rewrite';
import type { GateCount } from '../../analysis/revisions';
import { sideName, whole } from '../../analysis/wording';
import { DataTable } from './blocks';

export function GateTable({ counts }: { counts: GateCount[] }): VNode {
  const outcomes = Object.keys(counts[0]?.outcomes ?? {}) as Outcome[];
  const rows = counts.map((row) => [
    sideName(row),
    ...[...outcomes.map((outcome) => row.outcomes[outcome]), row.carryingSeen].map(whole),
  ]);
  return (
    <DataTable table={{ head: ['arm', ...outcomes, 'with seen tokens'], rows, labels: 1 }}>
      What the gate made of each rewrite. After any outcome but “accepted”, the skill ran as it was.
    </DataTable>
  );
}
