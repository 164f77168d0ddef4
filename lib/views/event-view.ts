// Events, for a person or a program that follows the work.
import type { TaskEvent } from '../generated/types.js';
import type { Board } from '../model/board.js';
import { eventOf } from '../model/events.js';
import { type Entry, taskOf } from '../model/state.js';
import { oneLine, shortId } from './text.js';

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
      text: textOf(entry),
      agent: author.agent,
      machine,
      time,
      envelope: id,
    };
  }
}

export function eventText({ event, text, agent }: TaskEvent): string {
  if (event === 'landed') return `landed ${text}`;
  // An approval's note starts with 'Approved', which the event's name already says.
  const detail = event === 'approved' ? text?.replace(/^Approved /, '') : text;
  return `${event}, by ${oneLine(agent)}${detail ? `: ${oneLine(detail, 300)}` : ''}`;
}

function textOf({ annotations: { landing } = {}, body }: Entry): string | null {
  if (landing) return `on ${landing.target} as ${shortId(landing.commit)}`;
  if ('text' in body) return body.text;
  return ('result' in body && body.result) || ('reason' in body && body.reason) || null;
}
