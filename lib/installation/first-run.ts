// What a project needs before its first night, and the one step of that which `init` can take: committing a first policy.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findAgents } from '../agents/runners/default-agents.js';
import { HandoffError, refused } from '../errors.js';
import { assertHookAllows } from '../gate/pre-push.js';
import type { FirstRun } from '../generated/types.js';
import { listRemotes } from '../git/config.js';
import { committerSettings, writeCommit } from '../git/merge.js';
import { readSymbolicRef } from '../git/refs.js';
import { moveTarget } from '../landing/move-target.js';
import { findProgram } from '../launcher/paths.js';
import type { Context } from '../ledger/context.js';
import { shellLine } from '../model/command-line.js';
import { policyAt } from '../project/policy.js';
import { POLICY_FILE } from '../project/policy-file.js';
import { policyText, toolchainAt } from '../project/suggest-policy.js';
import { fetchTarget, findTarget, type Target } from '../project/target.js';
import { twinAhead } from '../project/twin-branch.js';
import { describeSandbox } from '../sandbox/describe.js';
import { plural } from '../views/text.js';

const ORIGIN = 'refs/remotes/origin/';

/** It changes nothing. A policy is offered only where the target, its twin and the worktree have none. */
export async function lookAround(context: Context): Promise<FirstRun> {
  const { repository } = context;
  const { git, root } = repository;
  const target = await findTarget(repository);
  const policy = target && (await policyAt(git, target));
  const isDrafted = root !== null && existsSync(join(root, POLICY_FILE));
  const twin = target && !policy ? await twinAhead(repository, target) : undefined;
  const elsewhere = twin?.hasNewPolicy ? (target?.home ? 'unpushed' : 'unpulled') : isDrafted ? 'uncommitted' : 'none';
  const toolchain = target && !policy && elsewhere === 'none' ? await toolchainAt(git, target.commit) : undefined;
  const [program] = (toolchain?.setup ?? toolchain?.require)?.split(' ') ?? [];
  if (program && !findProgram(program, root ?? repository.commonDir, git.env))
    context.warn(`'${program}' is not installed, and no work can land until it is`);
  const { by, obstacle } = await describeSandbox(context, policy?.network ?? []);
  return {
    target: target?.name ?? null,
    policy: policy ? 'committed' : elsewhere,
    catchUp: twin?.hasNewPolicy ? twin.catchUp : null,
    offer: toolchain ? { require: toolchain.require, setup: toolchain.setup ?? null } : null,
    agents: findAgents(context).map(({ name, obstacle: why }) => ({
      name,
      obstacle: why && { message: why.message, remedy: why.hint ?? '' },
    })),
    remotes: await listRemotes(git),
    sandbox: { by, obstacle },
  };
}

/**
 * Adds the policy to the target in a commit of its own, at the home remote if there is one. Neither the user's index nor their
 * unpushed commits have a part in it. Returns the commit, or null if the target has got a policy meanwhile.
 */
export async function commitPolicy(context: Context, offer: NonNullable<FirstRun['offer']>): Promise<string | null> {
  const { git } = context.repository;
  const target = await fetchTarget(context);
  if (await policyAt(git, target)) return null;
  const blob = await git.text(['hash-object', '-w', '--stdin'], { input: policyText(offer) });
  const entries = await git.bytes(['ls-tree', '--full-tree', '-z', target.commit], { network: true });
  const input = Buffer.concat([entries, Buffer.from(`100644 blob ${blob}\t${POLICY_FILE}\0`)]);
  const tree = await git.text(['mktree', '-z', '--missing'], { input });
  const { user, sign } = await committerSettings(git);
  const message =
    'Say what must pass before work lands\n\ngit handoff reads this file from the branch that it lands on.\n';
  const commit = await writeCommit(git, {
    tree,
    parents: [target.commit],
    message,
    author: user,
    committer: user,
    sign,
  });
  const { home, branch } = target;
  try {
    if (home) await assertHookAllows(context, { remote: home.remote, branch, from: target.commit, to: commit }, target);
    await moveTarget(context, target, commit);
  } catch (error) {
    throw error instanceof HandoffError && error.kind === 'refused' ? withWayOut(target, commit, error) : error;
  }
  return commit;
}

/** A landing's advice does not fit a policy. Where the target takes no push, the commit can go by pull request. */
function withWayOut({ home }: Target, commit: string, error: HandoffError): HandoffError {
  const { code, message, data } = error;
  const again = "once that is out of the way, run 'git handoff init' again";
  if (!home || (code !== 'target-refused' && code !== 'hook-refused'))
    return refused(code, message, { data, hint: again });
  const push = shellLine(['git', 'push', home.remote, `${commit}:refs/heads/handoff-policy`]);
  const byPullRequest = `run '${push}' and merge that as a pull request\nthen use 'git handoff run --push'`;
  // A hook may guard the branch, or may refuse every push, as one that lints does.
  const hint =
    code === 'hook-refused'
      ? `${again}\nif the hook only guards the branch, ${byPullRequest}`
      : `the store is set up; for the policy, ${byPullRequest}`;
  return refused(code, message, { data, hint });
}

/** Says what the target lacks that the user may expect agents to start from. */
export async function warnOfOtherBranches({ repository, warn }: Context): Promise<void> {
  const target = await findTarget(repository);
  if (!target) return;
  const twin = target.home && (await twinAhead(repository, target));
  if (twin) {
    const lacks = `${twin.name} has ${plural(twin.ahead, 'commit')} that ${target.name} lacks`;
    warn(`${lacks}, and agents start from ${target.name}; on ${target.branch}, run: ${twin.catchUp}`);
  }
  if (target.home || repository.config.has('handoff.target')) return;
  const usual = (await readSymbolicRef(repository.git, `${ORIGIN}HEAD`))?.slice(ORIGIN.length);
  if (usual && usual !== target.branch) {
    const choose = shellLine(['git', 'config', 'handoff.target', usual]);
    warn(`work lands on ${target.name}, though origin's default branch is ${usual}; to land there, run: ${choose}`);
  }
}
