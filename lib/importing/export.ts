import type { ExportedTask, ExportReply } from '../generated/types.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot, type Snapshot } from '../ledger/snapshot.js';
import { readEnvelopes } from '../ledger/sync/rebase.js';
import type { Task } from '../model/state.js';
import { toTaskView } from '../views/task-view.js';

const BATCH = 1000;

/** Every task, in the order in which they were added, with what its import kept in `meta`. */
export async function exportTasks(context: Context): Promise<ExportReply> {
  const snapshot = await readSnapshot(context);
  const { board } = snapshot;
  const all = [...board.allTasks()].sort((one, other) => one.position - other.position);
  const now = context.now();
  const tasks: ExportedTask[] = [];
  while (tasks.length < all.length) {
    const batch = all.slice(tasks.length, tasks.length + BATCH);
    const metas = await readMetas(context, snapshot, batch);
    for (const task of batch) tasks.push({ ...toTaskView(board, task, now), meta: metas.get(task.uid) ?? null });
    context.progress('Exporting', tasks.length, all.length);
  }
  return { tasks, total: tasks.length };
}

/** No rule reads `meta`, so the board lacks it. It comes from the envelopes, some of which may only have been fetched. */
async function readMetas(
  { repository }: Context,
  { local, incoming }: Snapshot,
  tasks: Task[],
): Promise<Map<string, ExportedTask['meta']>> {
  const metas = new Map<string, ExportedTask['meta']>();
  for (const ledger of incoming?.kind === 'news' ? [local, incoming.remote] : [local]) {
    const entries = tasks
      .filter(({ uid, imported }) => imported && !metas.has(uid))
      .map(({ uid }) => ledger.board.entry(uid))
      .filter((entry) => entry !== undefined);
    if (entries.length === 0) continue;
    for (const { id, payload } of await readEnvelopes(repository.git, ledger, entries))
      metas.set(id, payload.meta ?? null);
  }
  return metas;
}
