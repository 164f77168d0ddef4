import { distance } from 'fastest-levenshtein';

/** Words from other tools, for which spelling is no guide. */
const SYNONYMS: Record<string, string> = {
  create: 'add',
  new: 'add',
  ls: 'list',
  view: 'show',
  comment: 'note',
  finish: 'done',
  complete: 'done',
  take: 'claim',
  unclaim: 'release',
  push: 'sync',
  pull: 'sync',
  fetch: 'sync',
};

/** The known words that a mistyped one most probably meant. */
export function similarTo(typed: string, known: string[]): string[] {
  if (Object.hasOwn(SYNONYMS, typed) && known.includes(SYNONYMS[typed] as string)) return [SYNONYMS[typed] as string];
  const letters = (word: string): string => [...word].sort().join('');
  // Swapped letters and a word left unfinished are each one slip.
  const slips = (word: string): number =>
    letters(word) === letters(typed) || (typed.length > 2 && word.startsWith(typed)) ? 1 : distance(typed, word);
  const fewest = Math.min(typed.length > 4 ? 2 : 1, ...known.map(slips));
  return known.filter((word) => slips(word) <= fewest).slice(0, 3);
}
