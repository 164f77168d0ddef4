// What has become of the tasks that one `land` chose.
import { HandoffError, refused } from '../errors.js';
import type { LandReply } from '../generated/types.js';
import type { Task } from '../model/state.js';
import { listOf } from '../views/text.js';

type Returned = Omit<LandReply['returned'][number], 'task'>;

export class Results {
  /** The identities of the chosen tasks that have not landed or been returned yet. */
  readonly left: Set<string>;
  hasMovedTarget = false;
  readonly reply: LandReply = {
    target: '',
    landed: [],
    returned: [],
    heldBack: [],
    flaky: [],
    rounds: 0,
    stopped: null,
  };

  private readonly atHost: LandReply['heldBack'] = [];

  constructor(chosen: Set<string>) {
    this.left = new Set(chosen);
  }

  landed({ uid, name }: Task, commit: string): void {
    this.left.delete(uid);
    this.reply.landed.push({ task: name, commit });
  }

  returned({ uid, name }: Task, cause: Pick<Returned, 'why' | 'detail'> & Partial<Returned>): void {
    this.left.delete(uid);
    this.reply.returned.push({ task: name, paths: [], report: null, output: null, ...cause });
  }

  /** The task stays with its pull request, or with the person who was asked about that. */
  leftAtHost({ uid, name }: Task, detail: string): void {
    this.left.delete(uid);
    this.atHost.push({ task: name, why: 'pull-request', detail });
  }

  /** `stop` is the error that cut the landing short. It is thrown only if no task has landed or been returned. */
  conclude(stop: HandoffError | undefined): LandReply {
    const reply = { ...this.reply, heldBack: [...this.atHost, ...this.reply.heldBack] };
    if (reply.landed.length + reply.returned.length > 0)
      return { ...reply, stopped: stop ? { code: stop.code, message: stop.message, hint: stop.hint } : null };
    const { kind, code, message, hint, data } = stop ?? nothingToLand(reply);
    throw new HandoffError(kind, code, message, { hint: hint ?? undefined, data: { ...reply, ...data }, cause: stop });
  }
}

function nothingToLand({ heldBack }: LandReply): HandoffError {
  const reasons = heldBack.map(({ task, detail }) => `'${task}': ${detail}`);
  const review = heldBack.find(({ why }) => why === 'review');
  return refused('nothing-to-land', `nothing can land now: ${listOf(reasons) || 'the tasks have left the queue'}`, {
    hint: review ? `run 'git handoff review ${review.task}'` : "run 'git handoff status'",
  });
}
