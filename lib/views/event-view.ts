// Events, for a person or a program that follows the work.
import type { TaskEvent } from '../generated/types.js';
import type { Board } from '../model/board.js';
import { eventOf } from '../model/events.js';
import { withComments } from '../model/line-comments.js';
import { type Entry, taskOf } from '../model/state.js';
import { oneLine, shortId } from './text.js';

/** How the text of an event starts, where the event's name says that already. */
const OWN_OPENINGS: Partial<Record<TaskEvent['event'], RegExp>> = {
  submitted: /^Submitted /,
  approved: /^Approved /,
  held: /^It waits for review: /,
  stuck: /^Stuck /,
};

/** The events of the envelopes after the first `seen`, in the ledger's order. */
export function* eventsAfter(board: Board, seen: number): Iterable<TaskEvent> {
  for (let position = seen + 1; position <= board.store.size; position++) {
    const entry = board.entryAt(position) as Entry;
    const event = eventOf(entry, (id) => board.entry(id));
    if (!event) continue;
    const { name, definition } = board.requireTask(taskOf(entry) as string);
    const { id, time, author } = entry;
    const machine = board.key(author.key)?.name ?? author.key;
    yield {
      event,
      task: name,
      sequence: position,
      title: definition.title,
      text: withItsComments(board, entry) ?? textOf(entry),
      agent: author.agent,
      machine,
      time,
      envelope: id,
    };
  }
}

export function eventText({ event, text, agent }: TaskEvent): string {
  if (event === 'landed') return `landed ${text}`;
  if (event === 'pull-request') return oneLine(text ?? '', 400);
  if (event === 'blocked' && text?.startsWith(`Stopped by ${agent}`)) return oneLine(`s${text.slice(1)}`, 400);
  const opening = OWN_OPENINGS[event];
  const detail = opening ? text?.replace(opening, '') : text;
  return `${event}, by ${oneLine(agent)}${detail ? `: ${oneLine(detail, 300)}` : ''}`;
}

/** A rejection's comments on lines are on the note just before it. */
function withItsComments(board: Board, entry: Entry): string | undefined {
  const returned = entry.annotations?.returned;
  const comments = returned && board.entryAt(entry.position - 1)?.annotations?.comments;
  return comments && comments.submission === returned.submission
    ? withComments(textOf(entry) ?? '', comments.items)
    : undefined;
}

function textOf({ annotations: { landing } = {}, body }: Entry): string | null {
  if (landing) return `on ${landing.target} as ${shortId(landing.commit)}`;
  if ('text' in body) return body.text;
  return ('result' in body && body.result) || ('reason' in body && body.reason) || null;
}
