import { oneLine } from './text.js';

/** A name that a user chose, such as an agent's or a branch's, in a sentence of ours. */
export function label(name: string): string {
  return JSON.stringify(oneLine(name, 60));
}
