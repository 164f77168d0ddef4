// What a project needs before its first night, and the one step of that which `init` can take: committing a first policy.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findAgents } from '../agents/runners/default-agents.js';
import { assertHookAllows } from '../gate/pre-push.js';
import type { FirstRun } from '../generated/types.js';
import { listRemotes } from '../git/config.js';
import { committerSettings, writeCommit } from '../git/merge.js';
import { moveTarget } from '../landing/move-target.js';
import type { Context } from '../ledger/context.js';
import { policyAt } from '../project/policy.js';
import { POLICY_FILE } from '../project/policy-file.js';
import { policyText, toolchainAt } from '../project/suggest-policy.js';
import { fetchTarget, findTarget } from '../project/target.js';
import { describeSandbox } from '../sandbox/describe.js';

/** It changes nothing. A policy is offered only where neither the target nor the worktree has one. */
export async function lookAround(context: Context): Promise<FirstRun> {
  const { repository } = context;
  const { git, root } = repository;
  const target = await findTarget(repository);
  const policy = target && (await policyAt(git, target));
  const isDrafted = root !== null && existsSync(join(root, POLICY_FILE));
  const toolchain = target && !policy && !isDrafted ? await toolchainAt(git, target.commit) : undefined;
  const { by, obstacle } = await describeSandbox(context, policy?.network ?? []);
  return {
    target: target?.name ?? null,
    policy: policy ? 'committed' : isDrafted ? 'uncommitted' : 'none',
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
  if (home) await assertHookAllows(context, { remote: home.remote, branch, from: target.commit, to: commit }, target);
  await moveTarget(context, target, commit);
  return commit;
}
