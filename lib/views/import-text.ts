import type { ImportedGoal, ImportReply, PlannedTask, UnmappedKind } from '../generated/types.js';
import { formatBytes } from '../limits.js';
import { table } from './table.js';
import { section } from './task-text.js';
import { lines, listOf, oneLine, plural } from './text.js';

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
  'not-work': 'gates, pinned issues and other records that beads does not offer: blocked',
  'same-id': 'ids that an earlier item has too: kept, with a number',
  'no-id': 'boxes or files with no id: left out',
  'unknown-status': 'statuses that say nothing clear: open',
  'ended-parent': 'unfinished subtasks of an ended task: abandoned',
  'implied-order': 'the plan states no order: each item follows the one before, unless both are marked [P]',
  'prose-link': "issues whose text says 'blocked by' or 'depends on': linked",
  progress: 'a Progress list: it finishes only the tasks that its ticked lines name',
  'changed-state':
    "items whose state has changed in the source: left as they are here, so 'abandon' any that no agent should get",
  gone: 'tasks that the plan no longer has: left as they are',
  'reused-id': 'new items with the id of a task that was started, edited or finished: added beside it',
  'similar-plan': 'earlier plans with many of the same titles: kept apart from this one',
  'left-out': 'items, headings and tables that are part of no task: left out',
  'unread-dependency': 'dependencies in words that name no task clearly: not linked',
  'marked-done': 'items that a mark, a status or their section calls finished: done',
  dropped: 'items that are struck through, dropped or out of scope: abandoned',
  optional: "items that are optional or for later: abandoned, until you 'reopen' them",
  'for-a-person': 'items that are for a person to do: blocked',
  held: 'items that the plan calls blocked: blocked',
  contradiction:
    'items that the plan calls both finished and unfinished: done where the item itself or all its parts are ticked, and otherwise blocked',
  'context-cut': "prose past the limit of a goal's context: left out",
  'unread-file': 'files beside the plan that are links, or too large: left out',
  'outside-blocker': 'issues that wait for an open issue outside this file: blocked',
  'missing-field': "fields that 'gh issue list --json' was not asked for: what they say is left out",
  'short-list': 'lists that gh may have cut short, as it gives 30 issues without --limit, and 50 blockers',
  'missing-comments': 'issues whose comments the export only counts: those comments are left out',
};
const DRAWN = 200;

export function importText(reply: ImportReply, columns?: number): string {
  const {
    imported,
    notes,
    existing,
    updated,
    updates = [],
    tombstones,
    unmapped,
    receipt,
    plan,
    open,
    done,
    goal,
  } = reply;
  const added = `${plural(imported, 'task')}${notes > 0 ? ` and ${plural(notes, 'note')}` : ''}`;
  const headline = receipt?.replayed
    ? `Operation '${receipt.operation}' had already imported ${added}.`
    : `Imported ${added}.`;
  const rows = unmapped.flatMap(({ kind, count, lines: [first], names }) => [
    [String(count), `${EXPLANATIONS[kind]}${names ? '' : ` (first on line ${first})`}`],
    ...(names ? [['', `${names.join('; ')}${count > names.length && names.length >= 10 ? '; …' : ''}`]] : []),
  ]);
  const rewritten = updates.map(({ task, title, formerTitle }) => [
    oneLine(task, 60),
    title === formerTitle ? oneLine(title) : `${oneLine(formerTitle)} → ${oneLine(title)}`,
  ]);
  return lines(
    plan ? `Would import ${added}. Nothing was written.` : receipt ? headline : 'Nothing new to import.',
    open < imported && `Of these: ${open} open, ${done} done, ${imported - open - done} blocked or abandoned.`,
    goal && goalText(goal),
    existing > 0 &&
      `Already here: ${plural(existing, 'issue')}${updated > 0 ? `, ${updated} of them ${plan ? 'to be ' : ''}brought up to date` : ''}.`,
    tombstones > 0 && `Left out: ${plural(tombstones, 'deleted issue')}.`,
    plan && graphText(plan, columns),
    section(plan ? 'Would rewrite' : 'Rewritten', table(rewritten, '  ')),
    section('Not mapped exactly', table(rows, '  ')),
    tombstones === 0 && unmapped.every(({ kind }) => kind === 'implied-order') && '\nNothing was left out.',
  );
}

function goalText({ task, title, change, contextBytes, acceptance, files }: ImportedGoal): string {
  const context = contextBytes > 0 ? `${formatBytes(contextBytes)} from ${listOf(files, 7)}` : 'none';
  return lines(
    `Goal ${oneLine(task, 60)}${change === 'updated' ? ', brought up to date' : ''}: ${oneLine(title)}`,
    `  Context: ${oneLine(context, 200)}. Acceptance list: ${acceptance > 0 ? plural(acceptance, 'check') : 'none'}.`,
  );
}

/** Each task stands under its wave, with an arrow from what it waits for. */
function graphText(plan: PlannedTask[], columns: number | undefined): string {
  const waves = plan
    .filter(({ wave }) => wave !== null)
    .sort((one, other) => (one.wave as number) - (other.wave as number));
  const rows = waves
    .slice(0, DRAWN)
    .map(({ task, title, wave, after, parent }, index) => [
      wave === waves[index - 1]?.wave ? '' : wave === 1 ? 'at once' : `wave ${wave}`,
      oneLine(task, 60),
      [after.length > 0 && `← ${listOf(after, 4)}`, parent && `part of ${parent}`].filter(Boolean).join('; '),
      oneLine(title),
    ]);
  const others = plan.filter(({ wave }) => wave === null);
  return lines(
    rows.length > 0 && `\n${table(rows, '  ', columns)}`,
    waves.length > DRAWN && `  and ${waves.length - DRAWN} more; --json has all`,
    others.length > 0 &&
      `\nFinished, or not offered: ${listOf(
        others.map(({ task, state }) => `${oneLine(task, 60)} (${state})`),
        20,
      )}`,
  );
}
