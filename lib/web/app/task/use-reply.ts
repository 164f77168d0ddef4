// The text in a task's box. It is kept with what it was begun for, since the task can move on while a person types.
import type { TaskDetail } from '../../shapes.js';
import { useDraft } from '../state/use-draft.js';
import { NOTE, type Offer, usualOf } from './offers.js';

interface Draft {
  text: string;
  /** The actions that were offered when it was begun, and the question that was asked. */
  purpose: string;
  isNote: boolean;
}

const EMPTY: Draft = { text: '', purpose: '', isNote: false };

export interface Reply {
  text: string;
  /** The text was begun for other actions, or for another question. */
  isStale: boolean;
  /** Whether the text may go with this action. */
  suits(offer: Offer): boolean;
  write(text: string): void;
  /** Takes the text as meant for what is offered now. */
  adopt(): void;
  /** Empties the box, unless it has changed since `sent` was taken from it. */
  clear(sent: string): void;
}

export function useReply({ row, task, ownership }: TaskDetail, offers: Offer[]): Reply {
  const [draft, save] = useDraft(`steer ${row.uid}`, EMPTY);
  const purpose = [...offers.map(({ action }) => action), task.block?.human ? ownership : ''].join();
  const begin = (text: string): Draft => (text ? { text, purpose, isNote: usualOf(offers) === NOTE } : EMPTY);
  const isStale = draft.text.trim() !== '' && draft.purpose !== purpose;
  return {
    text: draft.text,
    isStale,
    suits: (offer) => !isStale || (offer === NOTE && draft.isNote),
    write: (text) => save((old) => (text && old.text.trim() ? { ...old, text } : begin(text))),
    adopt: () => save(({ text }) => begin(text)),
    clear: (sent) => save((old) => (old.text === sent ? EMPTY : old)),
  };
}
