import { createHash } from 'node:crypto';

/** Every choice of a world comes from here, so its seed decides them all. */
export class Dice {
  #rolls = 0;

  constructor(seed) {
    this.seed = seed;
  }

  /** From 0 up to, but not including, `limit`. */
  below(limit) {
    return (
      createHash('sha256')
        .update(`${this.seed}/${this.#rolls++}`)
        .digest()
        .readUInt32BE() % limit
    );
  }

  chance(percent) {
    return this.below(100) < percent;
  }

  /** Undefined if there is nothing to pick. */
  pick(items) {
    return items[this.below(items.length || 1)];
  }

  /** One of `items`, in proportion to its whole-number `weight`. */
  weighted(items) {
    let left = this.below(items.reduce((sum, { weight }) => sum + weight, 0));
    return items.find(({ weight }) => {
      left -= weight;
      return left < 0;
    });
  }
}
