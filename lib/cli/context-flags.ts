// The flags and the file that give a handoff its context.
import type { InferredOptionTypes } from 'yargs';
import type { ContextFields } from '../actions/handoff/context.js';
import type { HandoffContext, WrappedContext } from '../generated/types.js';
import { validate as validateWrapped } from '../generated/validators/input/wrapped-context.js';
import { validate as validateContext } from '../generated/validators/stored/context.js';
import { LIMITS } from '../limits.js';
import { assertShape } from '../shapes.js';
import { repeatable, text } from './flags.js';
import type { Invocation } from './invocation.js';

export const CONTEXT_FLAGS = {
  next: text('The exact next action'),
  goal: text('What the work is for'),
  context: text("Read the context from a JSON file, or '-'"),
  constraint: repeatable('Something that the work must respect'),
  decision: repeatable('Something already decided'),
  blocker: repeatable('Something in the way'),
  risk: repeatable('Something that may go wrong'),
  done: repeatable('Something finished'),
  'in-progress': repeatable('Something begun'),
};

/** The file's lists come first, and the flags add to them. */
export async function contextFields(
  flags: Partial<InferredOptionTypes<typeof CONTEXT_FLAGS>>,
  invocation: Invocation,
): Promise<{ fields: ContextFields; file: WrappedContext }> {
  const file =
    flags.context === undefined
      ? { semantic: {} }
      : unwrap(await invocation.readJson(flags.context, 'the context', LIMITS.context));
  const context: HandoffContext = { ...file.semantic };
  const lists = {
    constraints: flags.constraint,
    decisions: flags.decision,
    blockers: flags.blocker,
    risks: flags.risk,
  };
  for (const name of Object.keys(lists) as (keyof typeof lists)[]) {
    if (lists[name]) context[name] = [...(context[name] ?? []), ...lists[name]];
  }
  for (const [name, items] of [
    ['done', flags.done],
    ['in_progress', flags['in-progress']],
  ] as const) {
    if (items) context.progress = { ...context.progress, [name]: [...(context.progress?.[name] ?? []), ...items] };
  }
  return { fields: { context, goal: flags.goal, next: flags.next }, file };
}

function unwrap(value: unknown): WrappedContext {
  if (typeof value === 'object' && value !== null && 'semantic' in value)
    return assertShape(validateWrapped, value, 'the context');
  return { semantic: assertShape(validateContext, value, 'the context') };
}
