// Gives each submitted task that has a pushed branch its turn at the host.
import { HandoffError } from '../../errors.js';
import { withChecker } from '../../gate/checker.js';
import { readObjects } from '../../git/objects.js';
import { orWarn } from '../../ledger/aftermath.js';
import type { Context } from '../../ledger/context.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import { HOUR } from '../../limits.js';
import { liveSubmission } from '../../model/stage.js';
import type { Submission, Task } from '../../model/state.js';
import { fetchTarget } from '../../project/target.js';
import { Lander } from '../lander.js';
import type { Results } from '../results.js';
import { connectHost, Host, isHostError, noHostText } from './host.js';
import { type Outcome, type Tending, Turn } from './turn.js';
import { numbersOf } from './untended.js';

/** A failure concerns only its own task. */
export type Tended = Outcome | { kind: 'failed'; error: HandoffError };

/** What a run gives its landings. */
export interface Following extends Pick<Tending, 'leastApprovals'> {
  /** Null if the run has found that it cannot reach the host's API, and has said so. */
  host: Host | null;
  onTended?(task: Task, tended: Tended): void;
}

const OWN_FAILURES = ['queue-changed', 'hook-refused', 'setup-failed', 'target-red', 'remote-declined'];

/** The host, or null with a warning that says why there is none. */
async function hostOrWarn(context: Context): Promise<Host | null> {
  const host = await connectHost(context.repository);
  if (!host || host instanceof Host) return host;
  context.warn(noHostText(host));
  return null;
}

/** The caller holds this clone's landing lock. A task that this does not yield is the merge queue's to judge. */
async function* tend(given: Omit<Tending, 'target'>, tasks: Task[]): AsyncIterable<[Task, Tended]> {
  const { host, lander } = given;
  const { context } = lander;
  const target = await fetchTarget(context, { work: true });
  if (!target.home) return;
  const tending = { ...given, target: { ...target, home: target.home } };
  const present = await readObjects(
    context.repository.git,
    tasks.map(({ submission }) => (submission as Submission).commit),
  );
  const ours = tasks.filter(
    (task, index) => present[index] && task.submission?.target === target.branch && lander.mayTake(task),
  );
  const lookFailure = await host.look(numbersOf(ours)).catch(asFailure);
  for (const task of ours) {
    const tended = lookFailure ?? (await new Turn(tending, task).run().catch(asFailure));
    if (tended.kind === 'failed' || tended.kind === 'leave') await lander.requeue('its turn at the host is over');
    yield [task, tended];
  }
}

/** Enters each turn's outcome in a landing's results. Resolves to the first failure, unless a run is there to see to it. */
export async function tendForLand(
  landing: Pick<Tending, 'lander' | 'checker' | 'signal'>,
  tasks: Task[],
  results: Results,
  following: Following | undefined,
): Promise<HandoffError | undefined> {
  const host = following ? following.host : await hostOrWarn(landing.lander.context);
  if (!host) return undefined;
  const tending = { ...landing, host, mayExecute: true, leastApprovals: following?.leastApprovals ?? 0 };
  let failure: HandoffError | undefined;
  for await (const [task, tended] of tend(tending, tasks)) {
    following?.onTended?.(task, tended);
    if (tended.kind !== 'leave') results.reply.target = (task.submission as Submission).target;
    if (tended.kind === 'landed') results.landed(task, tended.commit);
    if (tended.kind === 'returned') results.returned(task, tended.cause);
    if (tended.kind === 'asked') results.leftAtHost(task, tended.question);
    if (tended.kind === 'wait') results.leftAtHost(task, `${tended.url ?? 'its branch'} ${tended.detail}`);
    if (tended.kind !== 'failed') continue;
    results.leftAtHost(task, [tended.error.message, tended.error.hint?.split('\n')[0]].filter(Boolean).join('; '));
    failure ??= tended.error;
  }
  return following ? undefined : failure;
}

/** Opens or updates the pull request of work that has just been submitted. It executes nothing. */
export async function announce(context: Context, uid: string): Promise<void> {
  await orWarn(context, "the pull request is left to 'git handoff land'", async () => {
    const host = await hostOrWarn(context);
    if (!host) return;
    const onWait = (): void => context.warn("a 'land' or check is running in this clone; waiting for it");
    await withChecker(context, { timeoutMs: HOUR, onProgress: () => {}, onWait }, async (checker) => {
      const task = (await readSnapshot(context, { quiet: true })).board.requireTask(uid);
      const tending = { host, lander: new Lander(context), checker, mayExecute: false, leastApprovals: 0 };
      for await (const [, tended] of tend(tending, liveSubmission(task) ? [task] : []))
        if (tended.kind === 'failed') throw tended.error;
    });
  });
}

function asFailure(error: unknown): Tended {
  if (isHostError(error) || (error instanceof HandoffError && OWN_FAILURES.includes(error.code)))
    return { kind: 'failed', error };
  throw error;
}
