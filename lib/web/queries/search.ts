// Search by words. The files of this folder are pure, as they run in the server and in an exported page alike.
import type { IndexedTask, TaskRow } from '../shapes.js';

const AROUND = { before: 40, after: 140 };

/** One pattern for each word, or for each phrase in double quotes. */
export function termsOf(search = ''): RegExp[] {
  const terms = search.normalize().match(/"[^"]+"|[^\s"]+/g) ?? [];
  const literal = (term: string): string => term.replaceAll('"', '').replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return terms.map((term) => new RegExp(literal(term).replace(/\s+/g, '\\s+'), 'i'));
}

/** The terms that a task's row does not show. */
export function termsNotIn({ name, title, labels }: TaskRow, terms: RegExp[]): RegExp[] {
  const shown = `${name} ${title} ${labels.join(' ')}`.normalize();
  return terms.filter((term) => !term.test(shown));
}

export function hasTerms({ row, text }: IndexedTask, terms: RegExp[]): boolean {
  return termsNotIn(row, terms).every((term) => term.test(text));
}

/** The words around a match that the row would not explain. */
export function excerptFor({ row, text }: IndexedTask, terms: RegExp[]): string | undefined {
  const at = termsNotIn(row, terms)[0]?.exec(text)?.index;
  if (at === undefined) return undefined;
  const lineStart = text.lastIndexOf('\n', at) + 1;
  const start = Math.max(lineStart, at - AROUND.before);
  const [line = ''] = text.slice(start, at + AROUND.after + 1).split('\n');
  const isCut = start + line.length > at + AROUND.after;
  return `${start > lineStart ? '…' : ''}${line.toWellFormed()}${isCut ? '…' : ''}`;
}
