import type { ImportReply, UnmappedKind } from '../generated/types.js';
import { table } from './table.js';
import { section } from './task-text.js';
import { lines, plural } from './text.js';

const EXPLANATIONS: Record<UnmappedKind, string> = {
  'not-an-issue': 'lines that are not issues: left out',
  'repeated-id': 'repeated ids: the latest version was taken',
  renamed: 'ids that were taken, or unfit to be names: renamed',
  status: 'statuses with no match here: blocked',
  'empty-comment': 'comments without text: left out',
  'missing-target': 'dependencies on absent or deleted issues: not linked',
  'other-relation': 'relations that do not order work: not linked',
  gate: 'gates: linked as plain dependencies',
  'extra-parent': 'parents after the first: not linked',
  cycle: 'dependencies that would close a cycle: not linked',
  changed: 'issues that changed after they were imported: left as they are',
};

export function importText({ imported, notes, existing, tombstones, unmapped, receipt }: ImportReply): string {
  const added = `${plural(imported, 'task')} and ${plural(notes, 'note')}`;
  const headline = receipt?.replayed
    ? `Operation '${receipt.operation}' had already imported ${added}.`
    : `Imported ${added}.`;
  const rows = unmapped.map(({ kind, count, lines: [first] }) => [
    String(count),
    `${EXPLANATIONS[kind]} (first on line ${first})`,
  ]);
  return lines(
    receipt ? headline : 'Nothing new to import.',
    existing > 0 && `Already here: ${plural(existing, 'issue')}.`,
    tombstones > 0 && `Left out: ${plural(tombstones, 'deleted issue')}.`,
    section('Not mapped exactly', table(rows, '  ')),
  );
}
