// Moves named parts of one text into another.
import type { Span } from './source.js';

export interface Section extends Span {
  key: string;
}

export interface Sectioned {
  text: string;
  /** In order, and not overlapping. */
  sections: Section[];
}

/** `now` with each of its sections replaced by the old one of that key, or dropped. Old sections left over go at the end. */
export function graftSections(old: Sectioned, now: Sectioned): string {
  const unplaced = [...old.sections];
  const textOf = ({ start, end }: Span): string => old.text.slice(start, end);
  let grafted = '';
  let position = 0;
  for (const { key, start, end } of now.sections) {
    const index = unplaced.findIndex((section) => section.key === key);
    grafted += now.text.slice(position, start) + (index < 0 ? [] : unplaced.splice(index, 1)).map(textOf).join('');
    position = end;
  }
  return grafted + now.text.slice(position) + unplaced.map((section) => `\n${textOf(section)}\n`).join('');
}
