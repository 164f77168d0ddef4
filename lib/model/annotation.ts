// An annotation is a typed fact in an envelope's `meta`. No rule reads one, so none can make a commit invalid.
import type { Annotations } from '../generated/annotation-types.js';
import type { Statement } from '../generated/types.js';
import type { Draft } from './board.js';
import type { Entry, Task } from './state.js';

export interface Annotated {
  board: Draft;
  entry: Entry;
  /** The task after the envelope's own rule. `fold` may change the fields that no rule reads. */
  task: Task;
  before: Task;
}

export interface AnnotationKind<Value> {
  /** The types of envelope that may carry it. On any other it is ignored. */
  on: Statement['type'][];
  /** Must never throw: a fact that does not apply to this task changes nothing. Without it, the fact is only history. */
  fold?(value: Value, annotated: Annotated): void;
}

export type AnnotationTable = {
  [Name in keyof Annotations]-?: AnnotationKind<NonNullable<Annotations[Name]>> & { fits(value: unknown): boolean };
};

/** The `meta` of a statement that carries these annotations. */
export function annotate(annotations: Annotations): { meta: Record<string, unknown> } {
  return { meta: { ...annotations } };
}
