// Names a plan's new tasks: by the id that the plan gives, or else from the title.
import { basename, dirname } from 'node:path';
import type { Board } from '../../model/board.js';
import { nameFromTitle } from '../../model/task-name.js';
import { nameFrom } from '../changes.js';
import type { Tally } from '../unmapped.js';
import type { PlanItem } from './plan.js';

type Named = Pick<PlanItem, 'name' | 'title' | 'place'>;

/** Ids start again in each plan, so if any is taken, all get the plan's own name as a prefix. */
export function namer(
  board: Board,
  size: number,
  items: Named[],
  path: string,
  tally: Tally,
): (item: Named) => string | null {
  const given = new Set<string>();
  const isTaken = (name: string): boolean =>
    given.has(name) || (board.task(board.uidNamed(name) ?? '')?.position ?? Infinity) <= size;
  const stem = basename(path).replace(/(\.plan)?\.\w+$/, '');
  const own = (stem === 'tasks' ? basename(dirname(path)) : stem).replace(/^\d{4}-\d\d-\d\d-/, '').slice(0, 30);
  const prefix = own && items.some(({ name }) => name && isTaken(name)) ? `${own}-` : '';
  const ids = new Set(items.map(({ name }) => prefix + name));
  const lastNumbers = new Map<string, number>();
  return ({ name, title, place }) => {
    const wanted = name ? nameFrom(prefix + name) : nameFromTitle(title);
    if (!wanted) return null;
    let free = wanted;
    while (isTaken(free) || (!name && ids.has(free))) {
      const number = (lastNumbers.get(wanted) ?? 1) + 1;
      lastNumbers.set(wanted, number);
      free = `${wanted.slice(0, 90)}-${number}`;
    }
    if (name && free !== name) tally.add('renamed', place, `${name} as ${free}`);
    given.add(free);
    return free;
  };
}
