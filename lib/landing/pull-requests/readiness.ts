// What the host says beforehand about landing on the target: whether it is protected, and whether the token will do.
import { asHandoffError, type HandoffError, refused } from '../../errors.js';
import type { DoctorCheck } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import { untendedPullRequests } from '../../model/pull-request.js';
import { findTarget, type Target } from '../../project/target.js';
import { ok, warn } from '../../views/doctor-checks.js';
import { listOf } from '../../views/text.js';
import { connectHost, Host, isHostError, isHostOutage, noHostText } from './host.js';
import { lookForMerges } from './untended.js';

const NAME = 'host';

/**
 * The host for a run, which throws rather than let agents work for a landing that must fail. With no answer from the host, the run
 * goes on: the first push will tell.
 */
export async function hostForRun(
  context: Context,
  target: Target,
  { push, dryRun, workers }: { push: boolean; dryRun: boolean; workers: unknown[] },
): Promise<Host | null> {
  const host = await connectHost(context.repository);
  if (!(host instanceof Host)) {
    if (host && push) context.warn(noHostText(host));
    return null;
  }
  // A run of reviewers alone makes no work that could be stranded.
  if (workers.length === 0) return host;
  const obstacle = await (push ? tokenObstacle(host) : pushObstacle(host, target)).catch((error: unknown) => {
    if (!isHostError(error)) throw error;
    return push && !isHostOutage(error) ? error : undefined;
  });
  if (obstacle && !dryRun) throw obstacle;
  if (obstacle) context.warn(`${obstacle.message}; ${obstacle.hint}`);
  // The run's own looks begin too late for the briefs of its first workers.
  if (!dryRun)
    await lookForMerges(context, host, untendedPullRequests((await readSnapshot(context, { quiet: true })).board));
  return host;
}

export async function hostChecks(context: Context): Promise<DoctorCheck[]> {
  try {
    const target = await findTarget(context.repository);
    const host = target && (await connectHost(context.repository));
    if (!target || !host) return [];
    if (!(host instanceof Host)) return [ok(NAME, noHostText(host))];
    const lack = await tokenObstacle(host);
    if (lack) return [warn(NAME, lack.message, lack.hint as string)];
    const { webUrl, tokenSource } = host.forge;
    const protection = await pushObstacle(host, target);
    const ready = `pull requests can be opened on ${webUrl}, with the token from ${tokenSource}`;
    return [ok(NAME, protection ? `${protection.message}, so use 'run --push' and 'submit --push'; ${ready}` : ready)];
  } catch (thrown) {
    const error = asHandoffError(thrown);
    if (!error) throw thrown;
    return [warn(NAME, error.message, error.hint ?? "run 'git handoff doctor' again later")];
  }
}

async function tokenObstacle({ forge }: Host): Promise<HandoffError | undefined> {
  const { login, lacks } = await forge.access();
  if (lacks.length === 0) return undefined;
  return refused('forge-forbidden', `the token from ${forge.tokenSource}, for ${login}, lacks ${listOf(lacks)}`, {
    data: { lacks },
    hint: "give it that, or only push branches, with 'git config handoff.forge none'",
  });
}

async function pushObstacle({ forge }: Host, { branch }: Target): Promise<HandoffError | undefined> {
  const { isProtected, mayPush, rules } = await forge.protection(branch);
  if (!isProtected || mayPush !== false) return undefined;
  const how = rules.length > 0 ? ` (${listOf(rules)})` : '';
  return refused('target-refused', `'${branch}' is protected at the host${how}, and takes no push from this account`, {
    data: { ref: `refs/heads/${branch}`, rules },
    hint: 'add --push, for pull requests\nif git pushes as another account, which may push there: git config handoff.forge none',
  });
}
