import type { Board } from '../model/board.js';
import { type Entry, taskOf } from '../model/state.js';
import { describeEntry, taskNameOf } from './entries.js';
import { oneLine, plural } from './text.js';

const LISTED_ENVELOPES = 20;
const SUBJECT_LENGTH = 72;

// Hosts notify "@name", and link or close "#1", "!1", "GH-1", an issue's address and "fixes KEY-1". A message has no
// way to escape them, so one character of each is swapped for a look-alike. The envelope keeps the exact text.
const ACTIVE = /[#@]|!(?=\d)|:(?=\/\/)|(?<=\bgh|\b(?:clos|fix|resolv|implement)\w{0,3}:? [a-z]\w{0,20})-(?=\d)/gi;
const LOOK_ALIKES: Record<string, string> = { '#': '＃', '@': '＠', '!': '！', ':': '∶', '-': '‑' };

export function commitAuthor(name: string): { name: string } {
  return { name: oneLine(name).replace(/[<>]/g, '').trim() || 'agent' };
}

/** The message of a ledger commit. No program parses it: it makes `git log refs/handoff/ledger` an audit trail. */
export function commitMessage(board: Board, entries: Entry[]): string {
  const last = entries.at(-1) as Entry;
  const listed = entries.slice(0, LISTED_ENVELOPES);
  const details = listed.map((entry) => sentence(board, entry));
  if (entries.length > listed.length) details.push(`and ${entries.length - listed.length} more`);
  const single = entries.length === 1;
  const headline = `${last.setAside ? 'set aside: ' : ''}${single ? details[0] : outline(board, entries)}`;
  const subject = oneLine(headline, SUBJECT_LENGTH);
  const body = [
    ...(single && subject === headline ? [] : details),
    ...(last.setAside ? [`no effect: ${oneLine(last.setAside, 400)}`] : []),
    '[skip ci]',
  ];
  const trailers = [
    `Agent: ${inert(oneLine(last.author.agent))}`,
    `Machine: ${inert(oneLine(board.key(last.author.key)?.name ?? 'unknown'))}`,
    `Key: ${last.author.key}`,
    ...listed.map(({ id }) => `Envelope: ${id}`),
  ];
  return `${inert(subject)}\n\n${inert(body.join('\n'))}\n\n${trailers.join('\n')}\n`;
}

/**
 * One entry as a line. It starts with the entry's type, so users' text never starts a line and passes for a trailer.
 */
function sentence(board: Board, entry: Entry): string {
  const what = [entry.type, taskNameOf(board, entry)].filter(Boolean).join(' ');
  return [what, describeEntry(entry)].filter(Boolean).join(': ');
}

function outline(board: Board, entries: Entry[]): string {
  const types = [...new Set(entries.map(({ type }) => type))].join(', ');
  const tasks = new Set(entries.map(taskOf).filter(Boolean));
  const [name] = entries
    .filter(taskOf)
    .slice(0, 1)
    .map((entry) => taskNameOf(board, entry));
  return [types, tasks.size > 1 ? plural(tasks.size, 'task') : name].filter(Boolean).join(' ');
}

function inert(text: string): string {
  return text.replace(ACTIVE, (char) => LOOK_ALIKES[char] as string);
}
