// Asks the project's pre-push hook about a batch that has passed, and finds out what a refusal is about.
import type { Failure } from '../checkouts/check-run.js';
import { refused } from '../errors.js';
import type { Ground } from '../gate/blame.js';
import { findPrePushHook, runPrePushHook } from '../gate/pre-push.js';
import type { CodeCommit } from '../git/revisions.js';
import type { Context } from '../ledger/context.js';
import { endOfOutput } from '../views/output-text.js';
import type { Member } from './batch.js';

/** The first change that the hook refuses. Throws if it refuses the target as it is, which marks a protected target. */
export async function refusalOfPush(
  context: Context,
  { checker, target, policy }: Ground,
  members: Member[],
): Promise<{ change: Member; failure: Failure } | undefined> {
  const { home, branch, commit: from } = target;
  const changes = members.filter(({ before }) => before !== null);
  const last = changes.at(-1);
  const hook = home && last && (await findPrePushHook(context.repository));
  if (!hook) return undefined;
  const ask = (tip: CodeCommit): Promise<Failure | undefined> =>
    checker.inCleanCheckout(tip, policy, { what: 'the pre-push hook' }, (checkout, options) =>
      runPrePushHook(context, checkout, hook, { remote: home.remote, branch, from, to: tip.commit }, options),
    );
  if (!(await ask(last.tip))) return undefined;
  const ofTarget = await ask(target);
  // A rule on commits may be newer than the target's tip, so a change that passes shows that the branch is open.
  const allowsAnother = async (): Promise<boolean> => {
    for (const { tip } of changes.slice(0, -1)) if (!(await ask(tip))) return true;
    return false;
  };
  if (ofTarget && (ofTarget.isSetup || !(await allowsAnother()))) {
    const { isSetup, check } = ofTarget;
    const data = { remote: home.remote, ref: `refs/heads/${branch}`, output: endOfOutput(check.output) };
    if (isSetup) throw refused('setup-failed', `the set-up for the pre-push hook failed on ${target.name}`, { data });
    throw refused('target-refused', `the project's pre-push hook refuses every push to '${branch}'`, {
      data,
      hint: "the queue is kept\nif the host must do the merging: withdraw with 'git handoff close ID', claim it, and run 'git handoff submit --push'",
    });
  }
  // The last is asked about again, so a refusal that does not repeat stops nothing.
  for (const change of changes) {
    const failure = await ask(change.tip);
    if (failure) return { change, failure };
  }
  return undefined;
}
