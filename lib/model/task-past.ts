// What was said about a task and what became of its workers, read from its history. Each statement is given once, though
// `answer` and `review --reject` also store their text as a note.
import { presentLife } from './attempts.js';
import { isAcceptance } from './proposals.js';
import { questionsIn } from './questions.js';
import { MERGE_QUEUE } from './stage.js';
import type { Entry, Task } from './state.js';

export interface PastNote {
  id: string;
  agent: string;
  text: string;
  /** It is known to be a person's. */
  isPersons: boolean;
  /** An agent's note on its own work, or an imported comment. Any other may be a person's word. */
  isHistory: boolean;
}

export interface Rejection {
  id: string;
  by: string;
  reason: string;
}

export interface PastClaim {
  /** The envelope that tells of it. */
  id: string;
  agent: string;
  ending: 'submitted' | 'fell-short' | 'yielded' | 'released' | 'interrupted' | 'displaced';
  text: string | null;
}

const BARE_APPROVAL = /^Approved commit \w+$/;
/** A note with any other annotation is the program's own record. */
const ON_WRITTEN_NOTES = ['word', 'approval', 'advice', 'found'];

export function notesIn(history: Entry[]): PastNote[] {
  const copies = new Set(
    history.filter((entry) => entry.type === 'reopen' || entry.annotations?.returned).map(({ sequence }) => sequence),
  );
  const answers = new Set(questionsIn(history).map(({ answer }) => answer));
  const notes: PastNote[] = [];
  let hasBegun = false;
  const workers = new Set<string>();
  for (const entry of history) {
    const { id, author, annotations = {} } = entry;
    if ((entry.type === 'claim' || entry.type === 'resume') && (annotations.dispatched || author.session))
      workers.add(`${author.agent}\n${author.worktree}`);
    const isPersons = annotations.word !== undefined;
    if (entry.type === 'claim' || entry.type === 'resume') hasBegun = true;
    const remark = isAcceptance(entry, history) ? undefined : remarkOf(entry, answers, hasBegun);
    if (remark) notes.push({ id, agent: author.agent, text: remark, isPersons, isHistory: false });
    if (entry.type !== 'note') continue;
    const { text, imported } = entry.body;
    const isCopy = copies.has(entry.sequence) && /^(Answer|Rejected commit \w+): /.test(text);
    // An approval ended with its submission, and would mislead the next worker.
    if (isCopy || isRecord(entry) || BARE_APPROVAL.test(text)) continue;
    const isHistory = !isPersons && (imported !== undefined || workers.has(`${author.agent}\n${author.worktree}`));
    notes.push({ id, agent: imported?.author ?? author.agent, text, isPersons, isHistory });
  }
  return notes;
}

/** What someone said as the reason for a step, where no other part of a brief tells of that step. */
function remarkOf(entry: Entry, answers: Set<Entry | undefined>, hasBegun: boolean): string | undefined {
  const { type, body, annotations = {} } = entry;
  const reason = 'reason' in body && body.reason;
  if (type === 'edit' && annotations.word && (reason || hasBegun))
    return `Edited the task${hasBegun ? ', so earlier work may not fit it' : ''}${reason ? `: ${reason}` : '.'}`;
  if (!reason || annotations.returned) return undefined;
  if (entry.type === 'block' && !entry.body.human) return annotations.stopped ? reason : `Blocked it: ${reason}`;
  if (type === 'reopen' && !answers.has(entry)) return `Reopened it: ${reason}`;
  if (type === 'redirect') return `Redirected it: ${reason}`;
  return type === 'close' ? `Withdrew its handoff: ${reason}` : undefined;
}

function isRecord({ annotations }: Entry): boolean {
  return annotations !== undefined && !ON_WRITTEN_NOTES.some((kind) => kind in annotations);
}

export function rejectionsIn(history: Entry[]): Rejection[] {
  return presentLife(history).flatMap(({ id, author, body, annotations }) => {
    if (annotations?.returned?.why !== 'rejected') return [];
    const reason = ('reason' in body && body.reason) || '';
    return { id, by: author.agent, reason };
  });
}

/** How each earlier turn at the task ended, oldest first. A question is left out, as it is told with its answer. */
export function pastClaimsIn(history: Entry[], { runs }: Pick<Task, 'runs'>): PastClaim[] {
  const life = presentLife(history);
  return life.flatMap((entry): PastClaim | [] => {
    const { id, author, annotations } = entry;
    const { agent } = author;
    if (agent === MERGE_QUEUE) return [];
    if (annotations?.submission) return { id, agent, ending: 'submitted', text: annotations.submission.result };
    if (entry.type === 'note' && annotations?.attempt && annotations.attempt.outcome !== 'no-verdict')
      return { id, agent, ending: 'fell-short', text: entry.body.text };
    if (entry.type === 'yield') return { id, agent, ending: 'yielded', text: entry.body.reason };
    if (entry.type === 'release' && entry.body.reason)
      return { id, agent, ending: 'released', text: entry.body.reason };
    const outcome = runs.find((run) => run.id === id)?.outcome;
    return outcome === 'interrupted' || outcome === 'displaced' ? { id, agent, ending: outcome, text: null } : [];
  });
}
