// What each format's reader makes of its files. A reader knows nothing of the ledger.

import type { IncomingTask } from '../../actions/tasks/bulk.js';
import type { ErrorCode } from '../../error-codes.js';
import { type HandoffError, invalid } from '../../errors.js';
import type { Imported } from '../../generated/types.js';
import type { Place, Tally } from '../unmapped.js';

/** The path of a file that has none. */
export const STANDARD_INPUT = 'the input';

export interface SourceFile {
  path: string;
  text: string;
}

export interface Link {
  /** The `key` of an item, which an earlier import may have brought. */
  key: string;
  /** The file does not state it. It gives way if it would close a cycle. */
  isGuess?: boolean;
  /** The source says that its target is unfinished, so the item must wait even if the target is not in the file. */
  isUnfinished?: boolean;
}

export interface Standing {
  state: Imported['state'];
  reason?: string;
  /** The plan calls it both finished and unfinished. */
  isInDoubt?: boolean;
}

export interface PlanItem extends Standing {
  /** Unique in its plan. */
  key: string;
  /** The id that the plan gives it. Where that is empty, it is named from its title. */
  name: string;
  place: Place;
  title: string;
  body: string;
  priority?: number;
  labels: string[];
  after: Link[];
  parent?: string;
  createdAt?: string;
  notes?: IncomingTask['notes'];
}

export interface Passage {
  place: Place;
  text: string;
}

export interface PlanGoal {
  title: string;
  /** The paragraphs that hold for every task. */
  context: Passage[];
  acceptance: Passage[];
}

export interface Plan {
  items: PlanItem[];
  /** A tracker has none, as its issues serve no one goal. */
  goal?: PlanGoal;
  /**
   * How a repeated import recognises an item. An `id` is never given to other work, while a `key` may be. Where people
   * renumber a plan, its titles identify the items.
   */
  identity: 'id' | 'key' | 'title' | 'title-or-key';
}

export type Reader = (files: SourceFile[], tally: Tally) => Plan | Promise<Plan>;

const PRIORITIES: Record<string, number> = { critical: 0, urgent: 0, high: 1, medium: 2, normal: 2, low: 3 };

export function priorityOf(word: string): number | undefined {
  const text = word.trim().toLowerCase();
  return /^p?[0-4]$/.test(text) ? Number(text.at(-1)) : Object.hasOwn(PRIORITIES, text) ? PRIORITIES[text] : undefined;
}

const STATES: [Imported['state'], RegExp][] = [
  [
    'done',
    /^(?!.*(\?|\b(not|except|partly|partially)\b))(✅|✔|✓|☑|\[x\]|x$|(done|completed?|closed|finished|merged|landed|shipped)\b)/u,
  ],
  ['abandoned', /^(won.?t (do|fix)|cancell?ed|dropped|abandoned|rejected|not.planned|duplicate|skipped)\b/],
  ['blocked', /^(blocked|deferred|on hold|draft)\b/],
  [
    'open',
    /^([-–—]?$|\[ ?\]|(open|new|to.?do|pending|planned|ready|backlog|not started|in.progress|doing|wip|(in.)?review)\b)/,
  ],
];

/**
 * The state for a status word. No task is imported as claimed, and an unclear status leaves it open and is reported.
 */
export function stateOf(status: string, place: Place, tally: Tally | undefined): Standing {
  const words = status.trim().toLowerCase();
  const [state] =
    STATES.find(([, pattern]) => pattern.test(words) || pattern.test(words.replace(/^\W+(?=\w)/, ''))) ?? [];
  if (!state) tally?.add('unknown-status', place, status);
  const needsReason = state === 'blocked' || state === 'abandoned';
  return { state: state ?? 'open', reason: needsReason ? `its status in the plan was '${status}'` : undefined };
}

/** Gives a repeated key a number, so that no item is lost. Links lead to the first. */
export function uniqueKeys(tally?: Tally): (key: string, place: Place) => string {
  const seen = new Map<string, number>();
  return (key, place) => {
    const count = (seen.get(key) ?? 0) + 1;
    seen.set(key, count);
    if (count > 1) tally?.add('same-id', place, key);
    return count > 1 ? `${key}-${count}` : key;
  };
}

export function sections(parts: Record<string, string | undefined>): string {
  const texts = Object.entries(parts).filter(([, text]) => text?.trim());
  return texts.map(([heading, text]) => (heading ? `## ${heading}\n\n${text}` : text)).join('\n\n');
}

export function faultIn({ file, line }: Place, code: ErrorCode, problem: string, hint?: string | null): HandoffError {
  return invalid(code, `${file}, line ${line}: ${problem}`, {
    data: { file, line },
    hint: hint ?? 'nothing was imported; correct that line and run the command again',
  });
}
