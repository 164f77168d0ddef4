// What one beads issue becomes, apart from its links to others.

import type { IncomingTask } from '../actions/tasks/bulk.js';
import { BLANK_DEFINITION, checkFields } from '../actions/tasks/definition.js';
import type { BeadsIssue, Imported, UnmappedKind } from '../generated/types.js';
import type { Context } from '../ledger/context.js';
import { assertBytesWithin, LIMITS } from '../limits.js';
import { portableText } from '../workspace/portable.js';
import { atLine, type IssueLine, toUtc } from './beads-file.js';
import { nameFrom } from './changes.js';

export const SOURCE = 'beads';

export interface MappedIssue extends IssueLine {
  task: IncomingTask;
  unmapped: UnmappedKind[];
}

/** The state for each beads status. An issue in progress becomes open, since its holder in beads has no claim here. */
const STATES = new Map<string, Imported['state']>([
  ['open', 'open'],
  ['in_progress', 'open'],
  ['hooked', 'open'],
  ['blocked', 'blocked'],
  ['closed', 'done'],
]);

/** beads keeps these out of its ready list, as they are its own records and no work. */
const NOT_WORK = ['gate', 'molecule', 'message', 'merge-request', 'agent', 'role', 'rig'];

export function mapIssue(context: Context, source: IssueLine): MappedIssue {
  const issue = withPortablePaths(context, source.issue);
  return { ...source, ...atLine(source.line, () => toTask(context, { ...source, issue })) };
}

/**
 * Replaces this machine's paths, as is done for typed text. It covers unknown fields too, and comes before a repeated
 * import compares the issue with what is stored.
 */
function withPortablePaths({ repository, home, warn }: Context, issue: BeadsIssue): BeadsIssue {
  return JSON.parse(JSON.stringify(issue), (_key, value) => {
    const portable = typeof value === 'string' && /[\\/]/.test(value) ? portableText(repository, home, value) : value;
    if (portable !== value) warn("paths of this machine are stored as '.' (the worktree) and '~' (home)");
    return portable;
  });
}

function toTask(context: Context, { id, issue }: IssueLine): Pick<MappedIssue, 'task' | 'unmapped'> {
  const {
    title,
    description,
    design,
    acceptance_criteria: criteria,
    notes,
    priority,
    labels,
    comments,
    ...rest
  } = issue;
  const sections = Object.entries({ Design: design, 'Acceptance criteria': criteria, Notes: notes });
  const body = [description, ...sections.map(([heading, text]) => text && `## ${heading}\n\n${text}`)];
  const fields = checkFields(context, {
    title,
    body: body.filter(Boolean).join('\n\n'),
    priority: priority ?? undefined,
    labels: labels ?? undefined,
  });
  const meta = { ...rest, ...(comments && { comments: comments.map(({ text: _text, ...others }) => others) }) };
  assertBytesWithin('the sum of its other fields', JSON.stringify(meta), LIMITS.text);

  const status = issue.status || 'open';
  // A status such as deferred or pinned means that nobody should pick the issue up.
  const stated = STATES.get(status) ?? 'blocked';
  const notWork =
    (['pinned', 'ephemeral'] as const).find((flag) => issue[flag]) ??
    NOT_WORK.find((type) => type === issue.issue_type);
  const isRecordOnly = stated === 'open' && notWork !== undefined;
  const state = isRecordOnly ? 'blocked' : stated;
  const reasons = {
    open: null,
    abandoned: null,
    blocked: isRecordOnly ? `beads does not offer it as work (${notWork})` : `its status in beads was '${status}'`,
    done: issue.close_reason || null,
  };
  const createdAt = toUtc('created_at', issue.created_at) ?? context.now().toISOString();
  const task: IncomingTask = {
    name: nameFrom(issue.id ?? ''),
    definition: { ...BLANK_DEFINITION, ...fields },
    imported: { source: SOURCE, id, state, createdAt, reason: reasons[state] },
    notes: (comments ?? []).flatMap((comment) => toNote(comment, createdAt)),
    meta: { [SOURCE]: meta },
    deferUntil: state === 'open' ? toUtc('defer_until', issue.defer_until) : undefined,
  };
  const unmapped = Array<UnmappedKind>((comments?.length ?? 0) - task.notes.length).fill('empty-comment');
  if (Number(issue.comment_count) > (comments?.length ?? 0)) unmapped.push('missing-comments');
  if (isRecordOnly) unmapped.push('not-work');
  return { task, unmapped: STATES.has(status) ? unmapped : [...unmapped, 'status'] };
}

function toNote(comment: NonNullable<BeadsIssue['comments']>[number], otherwiseAt: string): IncomingTask['notes'] {
  const { id, author, text, created_at: time } = comment;
  if (!text) return [];
  assertBytesWithin('a comment', text, LIMITS.text);
  const imported = {
    id: String(id ?? ''),
    author: author || 'unknown',
    time: toUtc('comments.created_at', time) ?? otherwiseAt,
  };
  return [{ text, imported }];
}
