import type { Board } from '../model/board.js';
import { entriesFromTheFuture } from '../model/clock-skew.js';
import type { Entry } from '../model/state.js';
import { formatDuration, oneLine } from './text.js';

export const CHECK_CLOCKS = 'set both clocks right, as claims expire by the clock of whoever claims next';

/** What the ledger shows of a wrong clock: that there is one, and each claim that it ended early. */
export function clockWarnings(board: Board, now: Date, isNews: (entry: Entry) => boolean = () => true): string[] {
  const early = entriesFromTheFuture(board, now.toISOString()).filter(isNews);
  const [newest] = early;
  if (!newest) return [];
  const lead = formatDuration(Date.parse(newest.time) - now.getTime());
  return [
    `the ${newest.type} by '${oneLine(newest.author.agent)}' is dated ${lead} in the future, so that machine's clock is fast or this one's is slow`,
    ...early.flatMap((entry) => displacementBy(board, entry) ?? []),
  ];
}

function displacementBy(board: Board, entry: Entry): string | undefined {
  if (entry.type !== 'claim' || entry.body.takeover || entry.setAside) return undefined;
  const task = board.task(entry.subject);
  const lost = task?.runs.find(
    ({ generation, outcome }) => generation === entry.body.generation - 1 && outcome === 'displaced',
  );
  const wasHeld = ['claim', 'renew', 'resume'].includes(board.entry(entry.preconditions.ownership)?.type ?? '');
  if (!task || !lost || !wasHeld) return undefined;
  return `'${oneLine(entry.author.agent)}' displaced the claim of '${oneLine(lost.holder.agent)}' on '${task.name}', which had expired by that machine's clock`;
}
