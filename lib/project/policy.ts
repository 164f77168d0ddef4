// The project's policy. It is always the one at the target's tip, so no worker can change its own by editing a file.
import { HandoffError } from '../errors.js';
import type { CommandLine } from '../generated/types.js';
import type { Git } from '../git/git.js';
import { peekObjects } from '../git/objects.js';
import type { Context } from '../ledger/context.js';
import { sameCommand } from '../model/rules/evidence.js';
import type { Task } from '../model/state.js';
import { defaultPolicy, POLICY_FILE, type Policy, parsePolicy } from './policy-file.js';
import { findTarget, type Target } from './target.js';

/** The policy that this process read last. Most commands ask for it several times, and few commits change it. */
let latest: { commit: string; bytes: Buffer | null; policy: Policy | null } | undefined;

/** Null where the commit has no policy file. Throws if it has a bad one. */
export async function policyAt(git: Git, { commit, name }: Pick<Target, 'commit' | 'name'>): Promise<Policy | null> {
  const known = latest;
  const bytes = known?.commit === commit ? known.bytes : await policyBytes(git, commit);
  const isSameFile = bytes && known?.bytes?.equals(bytes);
  const policy = known && isSameFile ? known.policy : bytes && (await parsePolicy(git, bytes, `on ${name}`));
  // A name such as HEAD may mean another commit next time.
  latest = { commit: /^[0-9a-f]{40}$/.test(commit) ? commit : '', bytes, policy };
  return structuredClone(policy);
}

/** The policy as this clone last saw it. Throws if it is bad. */
export async function knownPolicy({ repository }: Context): Promise<Policy | null> {
  const target = await findTarget(repository);
  return target ? policyAt(repository.git, target) : null;
}

/** For a command that a bad policy must not stop. A bad one still counts as a policy, so it opens no gate. */
export async function policyOrWarn(context: Context, target?: Target): Promise<Policy | null> {
  try {
    return await (target ? policyAt(context.repository.git, target) : knownPolicy(context));
  } catch (error) {
    if (!(error instanceof HandoffError && error.code === 'bad-policy')) throw error;
    context.warn(`nothing can land: ${error.message}`);
    return defaultPolicy();
  }
}

/** The project's commands and then the tasks' own, each once. */
export function requiredCommands(
  policy: Pick<Policy, 'require'> | null,
  ...tasks: Pick<Task, 'definition'>[]
): CommandLine[] {
  const all = [...(policy?.require ?? []), ...tasks.flatMap(({ definition }) => definition.commands)];
  return all.filter((command, index) => all.findIndex((other) => sameCommand(command, other)) === index);
}

/** The task as the checks of evidence should see it under a policy. */
export function underPolicy(task: Task, policy: Policy | null): Task {
  return { ...task, definition: { ...task.definition, commands: requiredCommands(policy, task) } };
}

export async function policyBytes(git: Git, commit: string): Promise<Buffer | null> {
  const name = `${commit}:${POLICY_FILE}`;
  const loose = peekObjects(git, [name]);
  if (loose && loose[0]?.type !== 'tree') return loose[0]?.bytes ?? null;
  // The tree is asked, not the blob: a partial clone may lack the blob, which must not pass for having no policy.
  if ((await git.text(['ls-tree', '--full-tree', commit, '--', POLICY_FILE])) === '') return null;

  return git.bytes(['cat-file', '-p', name], { network: true });
}
