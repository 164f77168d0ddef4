// The checks of `submit` that the work is its task's whole change, and nothing else.
import { type HandoffError, refused } from '../../errors.js';
import type { Context } from '../../ledger/context.js';
import { dispatchTerms, isDispatched } from '../../model/attempts.js';
import type { Board } from '../../model/board.js';
import type { Task } from '../../model/state.js';
import type { Policy } from '../../project/policy-file.js';
import { termsFor } from '../../sandbox/confine.js';
import { observe } from '../../workspace/observe.js';
import { CommitHooks } from './commit-hooks.js';
import { allFindings, basicFacts } from './facts.js';
import { decide, type Facts, type Objection } from './flaws.js';
import type { Work } from './work.js';

export interface Offer {
  board: Board;
  task: Task;
  policy: Policy | null;
  result: string | null;
  push: boolean;
}

/** Whether the worker's own commits reach the target, and not only their sum. */
export function landsEachCommit(offer: Omit<Offer, 'result'>): boolean {
  return offer.policy?.method === 'rebase' || goesByPullRequest(offer);
}

export function goesByPullRequest({ board, task, push }: Pick<Offer, 'board' | 'task' | 'push'>): boolean {
  return push || dispatchTerms(board.effectiveHistory(task.uid)).push === true;
}

/**
 * Refuses what a run would mend or send back, if a run started the worker. Others may mean to commit a log or a link, and
 * their hooks ran when they did. Returns the message that the commit-msg hook accepted, if there is such a hook.
 */
export async function admit(context: Context, work: Work, offer: Offer): Promise<string | undefined> {
  const { repository, agent } = context;
  const { board, task, result } = offer;
  if (!isDispatched(board, task)) {
    assertFlawless(task, await basicFacts(repository, work), work.target.name);
    return undefined;
  }
  const terms = { board, task, landsEachCommit: landsEachCommit(offer) };
  assertFlawless(task, (await allFindings(repository, work, terms)).facts, work.target.name);
  const hooks = await CommitHooks.find(context, repository, { sandbox: termsFor(context, offer.policy) });
  if (!hooks) return undefined;
  const { refusal, message, needsSquash } = await hooks.judge(work, { ...terms, agent, result });
  if (refusal) throw refusal;
  if (needsSquash)
    throw refused('hook-refused', `cannot submit '${task.name}': the commit-msg hook refuses one of its commits`, {
      hint: 'reword or squash the commits',
    });
  if ((await observe(context)).fingerprint.dirty)
    throw refused('hook-refused', `cannot submit '${task.name}': the pre-commit hook has changed files`, {
      hint: 'commit them, and submit again',
    });
  return message;
}

export function assertFlawless(task: Task, facts: Facts, target: string): void {
  const decision = decide(facts, target);
  if (decision.step !== 'accept') throw refusalOf(task, decision.objection);
}

function refusalOf({ name }: Task, { code, problem, hint, names }: Objection): HandoffError {
  return refused(code, `cannot submit '${name}': ${problem}`, { data: { task: name, paths: names }, hint });
}
