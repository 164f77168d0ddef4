// Reads annotations out of `meta`, and folds them into the board after the envelope's own rule.
import type { Annotations } from '../generated/annotation-types.js';
import { ANNOTATIONS } from '../generated/annotations.js';
import type { Payload } from '../generated/types.js';
import type { AnnotationKind } from './annotation.js';
import type { Draft } from './board.js';
import { saveTask } from './indexes.js';
import type { Entry, Task } from './state.js';

/** Leaves out what is unknown, malformed or on the wrong type of envelope. Undefined if nothing is left. */
export function readAnnotations(type: Payload['type'], meta: Payload['meta']): Annotations | undefined {
  if (!meta) return undefined;
  const known = Object.entries(ANNOTATIONS).filter(([name, { on, fits }]) => on.includes(type) && fits(meta[name]));
  return known.length > 0 ? Object.fromEntries(known.map(([name]) => [name, meta[name]])) : undefined;
}

export function foldAnnotations(board: Draft, entry: Entry, before: Task): void {
  const task = board.requireTask(before.uid);
  for (const [name, value] of Object.entries(entry.annotations ?? {})) {
    const kind: AnnotationKind<unknown> = ANNOTATIONS[name as keyof Annotations];
    kind.fold?.(value, { board, entry, task, before });
  }
  saveTask(board, task);
}
