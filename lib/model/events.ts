// What an envelope means to someone who follows the work. An event is never stored: every clone derives the same ones.
import type { Annotations } from '../generated/annotation-types.js';
import type { EventName } from '../generated/types.js';
import { MERGE_QUEUE } from './stage.js';
import type { Entry } from './state.js';

const BY_ANNOTATION: Partial<Record<keyof Annotations, EventName>> = {
  submission: 'submitted',
  held: 'held',
  approval: 'approved',
  landing: 'landed',
  'pull-request': 'pull-request',
  stuck: 'stuck',
  proposed: 'proposed',
};

const BY_TYPE: Partial<Record<Entry['type'], EventName>> = {
  add: 'added',
  claim: 'claimed',
  resume: 'claimed',
  release: 'released',
  yield: 'handed-off',
  offer: 'handed-off',
  recover: 'handed-off',
  block: 'blocked',
  reopen: 'reopened',
  done: 'done',
  abandon: 'abandoned',
};

export const EVENT_NAMES: EventName[] = [
  ...(['question', 'answered', 'rejected', 'returned'] as const),
  ...new Set([...Object.values(BY_ANNOTATION), ...Object.values(BY_TYPE)]),
];

/** `previous` looks up the envelope that an entry's preconditions name. */
export function eventOf(entry: Entry, previous: (id: string) => Entry | undefined): EventName | undefined {
  const { annotations = {}, setAside, author } = entry;
  if (setAside || (annotations.stopped && entry.type === 'claim')) return undefined;
  // The envelope that follows it tells what became of the task.
  if (annotations['pull-request']?.waitsFor === null) return undefined;
  if (annotations.returned) return annotations.returned.why === 'rejected' ? 'rejected' : 'returned';
  const [, annotated] = Object.entries(BY_ANNOTATION).find(([kind]) => kind in annotations) ?? [];
  if (annotated) return annotated;
  if (entry.type === 'block' && entry.body.human) return 'question';
  if (entry.type === 'reopen') {
    const block = previous(entry.preconditions.ownership as string);
    if (block?.type === 'block' && block.body.human) return 'answered';
  }
  // The merge queue claims a task only to land it, which is not an event of its own.
  return author.agent === MERGE_QUEUE && entry.type !== 'add' ? undefined : BY_TYPE[entry.type];
}
