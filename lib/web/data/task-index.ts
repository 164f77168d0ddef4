// What the lists, the search and the graph know of every task.
import { setImmediate as pause } from 'node:timers/promises';
import type { Board } from '../../model/board.js';
import { proseOf } from '../../model/search.js';
import { MERGE_QUEUE } from '../../model/stage.js';
import { type Entry, isHandoff, taskOf } from '../../model/state.js';
import { everyTask } from '../../views/overview.js';
import { GROUPS } from '../queries/list.js';
import type { IndexedTask } from '../shapes.js';
import type { RowMaker } from './rows.js';

/** How many rows are read before other requests get a turn. */
const BATCH = 500;

interface Written {
  body: string;
  prose: string;
  /** The two together. It is kept, as joining them anew would make each search copy them. */
  text: string;
  agents: string[];
}

const NOTHING: Written = { body: '', prose: '', text: '', agents: [] };

/** Keeps what has been written about each task, and so reads each envelope once, however often it is asked. */
export class TaskIndexer {
  private readonly written = new Map<string, Written>();
  private last: Entry | undefined;

  /** In the order of the groups. A call must end before the next begins. */
  async indexOf(rows: RowMaker): Promise<IndexedTask[]> {
    await this.catchUp(rows.board);
    const groups = Object.fromEntries(Object.keys(GROUPS).map((group) => [group, [] as IndexedTask[]]));
    let count = 0;
    for (const task of everyTask(rows.board)) {
      const { text, agents } = this.written.get(task.uid) ?? NOTHING;
      const { state, parent, after, isGoal = false } = task;
      const row = rows.brief(task);
      groups[row.group]?.push({ row, state, isGoal, parent, after, agents, text });
      if (++count % BATCH === 0) await pause();
    }
    return Object.values(groups).flat();
  }

  private async catchUp(board: Board): Promise<void> {
    // A sync puts others' envelopes before this clone's unpushed ones, and all is then read again.
    if (this.last && board.entryAt(this.last.position)?.id !== this.last.id) {
      this.written.clear();
      this.last = undefined;
    }
    for (const entry of this.last ? entriesAfter(board, this.last.position) : board.entries()) {
      if (!entry.setAside) this.takeIn(entry);
      this.last = entry;
      if (entry.position % BATCH === 0) await pause();
    }
  }

  private takeIn(entry: Entry): void {
    const uid = taskOf(entry);
    if (!uid) return;
    const before = this.written.get(uid) ?? NOTHING;
    const texts = proseOf(entry).filter((text): text is string => typeof text === 'string' && text !== '');
    const isClaim = (entry.type === 'claim' || entry.type === 'resume') && !entry.annotations?.stopped;
    const agent = isClaim ? entry.author.agent : isHandoff(entry) ? entry.body.handoff.to : null;
    const isNew = agent && agent !== MERGE_QUEUE && !before.agents.includes(agent);
    const body = 'definition' in entry.body ? asLine(entry.body.definition.body) : before.body;
    const prose = before.prose + texts.map(asLine).join('');
    this.written.set(uid, {
      body,
      prose,
      text: body + prose,
      agents: isNew ? [...before.agents, agent] : before.agents,
    });
  }
}

function* entriesAfter(board: Board, position: number): Iterable<Entry> {
  const { size } = board.store;
  for (let next = position + 1; next <= size; next++) yield board.entryAt(next) as Entry;
}

/** Each text is one line of the index, so an excerpt never runs from one into another. */
function asLine(text: string): string {
  return `${text.normalize().replace(/\s*\n\s*/g, ' ')}\n`;
}
