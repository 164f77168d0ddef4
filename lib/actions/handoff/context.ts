import type { HandoffContext } from '../../generated/types.js';
import { validate } from '../../generated/validators/stored/context.js';
import { assertBytesWithin, assertItemsWithin, LIMITS } from '../../limits.js';
import { assertShape } from '../../shapes.js';

export interface ContextFields {
  context?: HandoffContext;
  /** These two win over the context's `goal` and `exact_next_action`. */
  goal?: string;
  next?: string;
}

/** The context that a request gives, checked against its schema and its limits. */
export function checkContext({ context = {}, goal, next }: ContextFields): HandoffContext {
  assertShape(validate, context, 'the context');
  const merged = {
    ...context,
    ...(goal !== undefined && { goal }),
    ...(next !== undefined && { exact_next_action: next }),
  };
  const text = JSON.stringify(merged);
  assertBytesWithin('the context', text, LIMITS.context);
  assertSizes(merged, 'context');
  return JSON.parse(text);
}

function assertSizes(value: unknown, field: string): void {
  if (typeof value === 'string') assertBytesWithin(field, value, LIMITS.contextString);
  if (typeof value !== 'object' || value === null) return;
  assertItemsWithin(field, Object.keys(value).length);
  for (const [key, inner] of Object.entries(value)) {
    assertBytesWithin(`a key of ${field}`, key, LIMITS.contextString);
    assertSizes(inner, `${field}.${key}`);
  }
}
