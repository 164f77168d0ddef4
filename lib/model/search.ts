// Finds text in all that people and agents have written about the tasks.
import type { Board } from './board.js';
import { type Entry, isHandoff, type Task, taskOf } from './state.js';

const AROUND = { before: 40, after: 100 };

/** By task, the text around a match. It is empty for a match in the name or the title, which a list shows anyway. */
export function searchTasks(board: Board, text: string): Map<string, string> {
  const needle = flatten(text).toLowerCase();
  // Most rows are ruled out before they are parsed, by the longest ASCII word of the text, which JSON stores unchanged.
  const [plain = ''] = (needle.match(/[a-z0-9]+/g) ?? []).sort((one, other) => other.length - one.length);
  const mayMatch = new RegExp(plain, 'i');
  const matches = new Map<string, string>();
  const look = (uid: string, texts: unknown[], isShown: boolean): void => {
    for (const each of texts) {
      if (typeof each !== 'string' || matches.has(uid)) continue;
      const whole = flatten(each);
      const at = whole.toLowerCase().indexOf(needle);
      if (at >= 0) matches.set(uid, isShown ? around(whole, at, needle.length) : '');
    }
  };
  for (const { uid, name, definition, result, block } of board.readMatching<Task>('task/', mayMatch)) {
    look(uid, [name, definition.title], false);
    look(uid, [definition.body, result, block?.reason], true);
  }
  for (const entry of board.readMatching<Entry>('entry/', mayMatch)) look(taskOf(entry) ?? '', proseOf(entry), true);
  return matches;
}

/** What an entry says in words. The caller keeps the strings. */
export function proseOf(entry: Entry): unknown[] {
  if (entry.annotations?.usage) return [];
  const { text, reason, result, imported } = entry.body as Record<string, unknown> & { imported?: { reason?: string } };
  return [text, reason, result, imported?.reason, ...textsIn(isHandoff(entry) && entry.body.handoff.context)];
}

function textsIn(value: unknown): unknown[] {
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [value];
}

/** Collapses white space, so that a phrase is found wherever its lines were broken. */
function flatten(text: string): string {
  return text.normalize().replace(/\s+/g, ' ');
}

function around(text: string, at: number, length: number): string {
  const start = Math.max(0, at - AROUND.before);
  const end = at + length + AROUND.after;
  return `${start > 0 ? '…' : ''}${text.slice(start, end).toWellFormed()}${end < text.length ? '…' : ''}`;
}
