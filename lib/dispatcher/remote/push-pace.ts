// Keeps a run within the number of pushes a minute that its host advises. A step waits for its turn before it takes any lock, so
// a person's command in the same clone is never held up. A push that took no turn is counted, and delays the next that does.
import { MINUTE } from '../../limits.js';

/** How many pushes each step makes as a rule, in the order in which waiting steps are served. */
const PUSHES = { renew: 3, land: 2, submit: 2, claim: 2, share: 3 };
/** Claims that start together share their pushes, by group commit. */
const SHARED = ['claim'];

export type PacedStep = keyof typeof PUSHES;

interface Waiter {
  step: PacedStep;
  go(): void;
}

export class PushPace {
  private readonly perMinute: number;
  private readonly signal: AbortSignal;
  /** The times of the latest minute's pushes, oldest first. */
  private made: number[] = [];
  /** One time for each push that a step has been allowed and has not made yet. */
  private allowed: number[] = [];
  private waiting: Waiter[] = [];
  private timer: NodeJS.Timeout | undefined;

  /** With no limit, and once `signal` is aborted, no step waits. */
  constructor(perMinute: number | undefined, signal: AbortSignal) {
    this.perMinute = perMinute ?? Number.POSITIVE_INFINITY;
    this.signal = signal;
    signal.addEventListener('abort', () => this.serve());
  }

  get isLimited(): boolean {
    return Number.isFinite(this.perMinute);
  }

  count(): void {
    if (!this.isLimited) return;
    this.allowed.shift();
    this.made.push(Date.now());
  }

  turn(step: PacedStep): Promise<void> {
    return new Promise((go) => {
      const order = Object.keys(PUSHES);
      this.waiting.push({ step, go });
      this.waiting.sort((one, other) => order.indexOf(one.step) - order.indexOf(other.step));
      this.serve();
    });
  }

  /** As `turn`, for a step that is left for later if it would have to wait. */
  tryTurn(step: PacedStep): boolean {
    return this.waiting.length === 0 && this.allow(step);
  }

  private serve(): void {
    clearTimeout(this.timer);
    for (let [next] = this.waiting; next; [next] = this.waiting) {
      const first = next;
      if (!this.allow(first.step)) {
        const oldest = Math.min(...this.made, ...this.allowed);
        this.timer = setTimeout(() => this.serve(), oldest + MINUTE - Date.now());
        return;
      }
      const isServed = (each: Waiter): boolean =>
        each === first || (each.step === first.step && SHARED.includes(first.step));
      for (const { go } of this.waiting.filter(isServed)) go();
      this.waiting = this.waiting.filter((each) => !isServed(each));
    }
  }

  private allow(step: PacedStep): boolean {
    if (!this.isLimited || this.signal.aborted) return true;
    const now = Date.now();
    this.made = this.made.filter((time) => time > now - MINUTE);
    this.allowed = this.allowed.filter((time) => time > now - MINUTE);
    const used = this.made.length + this.allowed.length;
    if (used > 0 && used + PUSHES[step] > this.perMinute) return false;
    this.allowed.push(...Array<number>(PUSHES[step]).fill(now));
    return true;
  }
}
