// The order that a list implies where it states none.
import { hasEnded } from '../../model/state.js';
import type { Tally } from '../unmapped.js';
import type { Link, PlanItem } from './plan.js';

type Listed = Pick<PlanItem, 'key' | 'state' | 'isInDoubt'>;

/** An item that has ended holds nothing up, so what follows it waits for what came before it. */
export class Order {
  private awaited: Listed[] = [];
  private group: Listed[] = [];

  /** Returns what the item waits for. Parallel neighbours do not wait for each other. */
  add(item: Listed, isParallel = false): Link[] {
    if (item.isInDoubt) return [];
    if (!isParallel) this.endGroup();
    const links = this.awaited.map(({ key }) => ({ key, isGuess: true }));
    this.group.push(item);
    if (!isParallel) this.endGroup();
    return links;
  }

  endGroup(): void {
    if (this.group.length === 0) return;
    const earlier = this.group.every(hasEnded) ? this.awaited.filter((item) => !hasEnded(item)) : [];
    this.awaited = [...earlier, ...this.group];
    this.group = [];
  }
}

/** For a format with a field for dependencies: where no item uses it, each follows the one before. */
export function orderIfUnstated(items: PlanItem[], tally: Tally): void {
  if (items.length < 2 || items.some(({ after }) => after.length > 0)) return;
  const order = new Order();
  for (const item of items) item.after = order.add(item);
  tally.add('implied-order', (items[0] as PlanItem).place);
}
