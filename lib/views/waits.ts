// What keeps a task from starting, in a few words.
import type { Board } from '../model/board.js';
import type { Delay, Delays } from '../model/delays.js';
import { unfinishedBefore } from '../model/graph.js';
import { waitsForNothing } from '../model/ready-index.js';
import { hasEnded, type TaskSummary } from '../model/state.js';

const WORDS: Record<Delay['why'], string> = {
  deferred: 'is put off',
  abandoned: 'was abandoned',
  blocked: 'is blocked',
  'handed-off': 'is handed off',
  prerequisite: 'waits for another task',
};

export function waitsOf(board: Board, delays: Delays, task: TaskSummary): { waitsFor: string[]; hold: string | null } {
  if (hasEnded(task)) return { waitsFor: [], hold: null };
  const before = waitsForNothing(board, task.uid) ? [] : unfinishedBefore(board, board.requireTask(task.uid));
  const delay = task.state === 'open' ? delays.on(task) : undefined;
  return { waitsFor: before.map(({ name }) => name), hold: delay ? delayText(task.name, delay) : null };
}

export function delayText(name: string, { task, why, until }: Delay): string {
  const when = until ? ` until ${until.replace(/T00:00:00.000Z|:\d\d\.\d+(?=Z)/, '')}` : '';
  return task === name ? `put off${when}` : `part of ${task}, which ${WORDS[why]}${when}`;
}
