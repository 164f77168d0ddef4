// Two clones may give a new task one name. The one that reaches the home remote later gets a suffix, and its author may
// still mean it by the old name.
import { invalid } from '../../errors.js';
import type { Board } from '../../model/board.js';
import type { Entry } from '../../model/state.js';
import type { Snapshot } from '../snapshot.js';

/** Refuses a name that an unpushed task of this clone has just lost to another. */
export function assertNameIsSettled({ board, verified, incoming }: Snapshot, name: string): void {
  const remote = (incoming?.kind === 'news' ? incoming.remote : verified)?.board;
  const other = remote && /^[\w.-]+$/.test(name) && board.uidNamed(name);
  if (!other) return;
  for (const uid of board.uidsWithNamePrefix(`${name}-`)) {
    if (remote.entry(uid) || wantedName(board.entry(uid) as Entry) !== name) continue;
    const own = board.requireTask(uid).name;
    throw invalid('ambiguous-task', clashText(name, own), {
      data: { candidates: [own, name] },
      hint: `name yours as '${own}'; for the other, first run 'git handoff sync'`,
    });
  }
}

/** Says which of these operations' tasks have another name in `after` than they had in `before`. */
export function renamings(before: Board, after: Board, operations: Entry[][]): string[] {
  return operations.flat().flatMap((entry) => {
    const [was, is] = wantedName(entry) ? [before, after].map((board) => board.task(entry.id)?.name) : [];
    return was && is && was !== is ? clashText(was, is) : [];
  });
}

function clashText(wanted: string, given: string): string {
  return `another clone has a task named '${wanted}', so the one added here is now '${given}'`;
}

function wantedName(entry: Entry): string | null {
  return entry.type === 'add' ? entry.body.name : null;
}
