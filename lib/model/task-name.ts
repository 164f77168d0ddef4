// The name that a task gets where none is given: the first words of its title, as they are easy to type and to recognise.

const MOST_WORDS = 4;
const LONGEST = 32;
const FILLERS = new Set(['a', 'an', 'the', 'to', 'of', 'for', 'in', 'on', 'and', 'with', 'is', 'that', 'its']);

/** Undefined for a title with no Latin letter, such as one in Japanese. */
export function nameFromTitle(title: string): string | undefined {
  const plain = title
    .normalize('NFKD')
    .replace(/[\p{M}'’]/gu, '')
    .replaceAll('ß', 'ss')
    .toLowerCase();
  const all: string[] = plain.match(/[a-z0-9]+/g) ?? [];
  const telling = all.filter((word) => !FILLERS.has(word));
  const words = (telling.length > 0 ? telling : all).slice(0, MOST_WORDS);
  while (words.length > 1 && words.join('-').length > LONGEST) words.pop();
  const name = words.join('-').slice(0, LONGEST);
  return /[a-z]/.test(name) ? name : undefined;
}
