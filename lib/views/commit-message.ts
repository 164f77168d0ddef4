import type { Board } from '../model/board.js';
import type { Entry } from '../model/state.js';
import { describeEntry, taskNameOf } from './entries.js';
import { oneLine } from './text.js';

const LISTED_ENVELOPES = 20;

/** An address that belongs to nobody, as a machine's key is what vouches for a commit. */
export function commitAuthor(name: string): { name: string; email: string } {
  return { name: oneLine(name).replace(/[<>]/g, '').trim() || 'agent', email: 'git-handoff@invalid' };
}

/** Nothing reads these messages. They make `git log refs/handoff/ledger` an audit trail. */
export function commitMessage(board: Board, entries: Entry[]): string {
  const last = entries.at(-1) as Entry;
  const subject = [last.setAside && 'set aside:', last.type, taskNameOf(board, last)].filter(Boolean).join(' ');
  const listed = entries.slice(0, LISTED_ENVELOPES);
  const details = listed.map((entry) => `${entry.type}: ${JSON.stringify(describeEntry(entry))}`);
  const trailers = [`Key: ${last.author.key}`, ...listed.map(({ id }) => `Envelope: ${id}`)];
  return `${subject}\n\n${details.join('\n')}\n[skip ci]\n\n${trailers.join('\n')}\n`;
}
