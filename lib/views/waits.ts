// What keeps a task from starting, in a few words.
import type { Board } from '../model/board.js';
import { unfinishedBefore } from '../model/graph.js';
import type { Hold, Holds } from '../model/holds.js';
import { waitsForNothing } from '../model/ready-index.js';
import { hasEnded, type TaskSummary } from '../model/state.js';

const WORDS: Record<Hold['why'], string> = {
  deferred: 'is put off',
  abandoned: 'was abandoned',
  blocked: 'is blocked',
  'handed-off': 'is handed off',
  prerequisite: 'waits for another task',
};

export function waitsOf(board: Board, holds: Holds, task: TaskSummary): { waitsFor: string[]; hold: string | null } {
  if (hasEnded(task)) return { waitsFor: [], hold: null };
  const before = waitsForNothing(board, task.uid) ? [] : unfinishedBefore(board, board.requireTask(task.uid));
  const hold = task.state === 'open' ? holds.on(task) : undefined;
  return { waitsFor: before.map(({ name }) => name), hold: hold ? holdText(task.name, hold) : null };
}

export function holdText(name: string, { task, why, until }: Hold): string {
  const when = until ? ` until ${until.replace(/T00:00:00.000Z|:\d\d\.\d+(?=Z)/, '')}` : '';
  return task === name ? `put off${when}` : `part of ${task}, which ${WORDS[why]}${when}`;
}
