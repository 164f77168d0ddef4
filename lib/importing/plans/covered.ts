// Tasks that are older than their plan's goal come from a version that cut some plans into other pieces: it took the boxes
// under a heading for the tasks, and left numbered sub-boxes in a body. Their work must not be added a second time.
import type { Task } from '../../model/state.js';
import type { PlanItem } from './plan.js';

const BOX = /^\s*(?:[-*+]|\d+[.)])\s+\[.\]/;

/** By an item's key, the task that has its work: one that holds its title, or the last of those that its boxes became. */
export function coveredItems(items: PlanItem[], older: Task[]): Map<string, Task> {
  const byLine = new Map<string, Task>();
  for (const task of older.filter(({ state }) => state !== 'abandoned')) {
    const { title, body } = task.definition;
    for (const line of [title, ...boxesIn(body)]) byLine.set(wordsOf(line), task);
  }
  const covered = new Map<string, Task>();
  for (const { key, title, body } of byLine.size > 0 ? items : []) {
    const ofBoxes = boxesIn(body).map((line) => byLine.get(wordsOf(line)));
    const task = byLine.get(wordsOf(title)) ?? (ofBoxes.every(Boolean) ? ofBoxes.at(-1) : undefined);
    if (task) covered.set(key, task);
  }
  return covered;
}

function boxesIn(body: string): string[] {
  return body.split('\n').filter((line) => BOX.test(line));
}

/** Without box, leading number and markup. */
function wordsOf(line: string): string {
  const text = line.replace(BOX, '').replace(/^\P{L}+(?=\p{L})/u, '');
  return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '') || text;
}
