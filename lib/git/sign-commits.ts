// Signs a worker's commits as the user's own would be. A confined agent cannot reach the key, so this is done for it afterwards.
import type { Git } from './git.js';
import { readLog } from './log.js';
import { committerSettings, writeCommit } from './merge.js';
import { requireObjects } from './objects.js';

/**
 * Replaces the unsigned commits between `base` and `head` with signed ones of the same trees, authors and messages, and moves HEAD
 * to the result, which it returns. Commits that a remote has are kept. It does nothing unless `commit.gpgSign` is on.
 */
export async function signCommits(git: Git, base: string, head: string): Promise<string> {
  const { user, sign } = await committerSettings(git);
  if (!sign) return head;
  const commits = (await readLog(git, [head, '--not', base, '--remotes'])).reverse();
  const objects = await requireObjects(
    git,
    commits.map(({ commit }) => commit),
  );
  const replacements = new Map<string, string>();
  for (const [index, { commit, tree, parents: before, author, message }] of commits.entries()) {
    const [headers = ''] = String(objects[index]?.bytes).split('\n\n', 1);
    if (/^gpgsig /m.test(headers) && !before.some((parent) => replacements.has(parent))) continue;
    const parents = before.map((parent) => replacements.get(parent) ?? parent);
    replacements.set(commit, await writeCommit(git, { tree, parents, message, author, committer: user, sign }));
  }
  const signed = replacements.get(head);
  if (signed) await git.bytes(['update-ref', '-m', 'commit (amend): sign', 'HEAD', signed, head]);
  return signed ?? head;
}
