// A task's questions for a person, read from its history. Asking is `block --human`, and answering is `reopen`.
import type { Entry, EntryOf } from './state.js';

export interface Asked {
  question: EntryOf<'block'>;
  answer?: EntryOf<'reopen'>;
  /** What took the task on instead, while the question was still open. */
  bypass?: Entry;
}

const ENDS_THE_WAIT = new Set<Entry['type']>(['claim', 'recover', 'block', 'abandon']);

/** The questions, oldest first. `history` must leave out what was set aside. */
export function questionsIn(history: Entry[]): Asked[] {
  const questions: Asked[] = [];
  let open: Asked | undefined;
  for (const entry of history) {
    if (entry.type === 'block' && entry.body.human) {
      open = { question: entry };
      questions.push(open);
    } else if (open && (entry.type === 'reopen' || ENDS_THE_WAIT.has(entry.type))) {
      if (entry.type === 'reopen') open.answer = entry;
      else if (entry.type !== 'abandon') open.bypass = entry;
      open = undefined;
    }
  }
  return questions;
}
