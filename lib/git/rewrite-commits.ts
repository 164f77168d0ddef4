// Makes a worker's commits fit to be pushed: reworded, and signed as the user's own would be, with a key that no agent can reach.
import type { Git } from './git.js';
import { readLog } from './log.js';
import { committerSettings, writeCommit } from './merge.js';
import { requireObjects } from './objects.js';

/**
 * Replaces the commits between `base` and `head` whose message `reword` changes, and with `commit.gpgSign` the unsigned ones. Trees
 * and authors stay, and so do the commits that a remote has. It moves HEAD to the result, which it returns.
 */
export async function rewriteCommits(
  git: Git,
  base: string,
  head: string,
  reword: (message: string) => string,
): Promise<string> {
  const { user, sign } = await committerSettings(git);
  const commits = (await readLog(git, [head, '--not', base, '--remotes'])).reverse();
  const objects = await requireObjects(git, sign ? commits.map(({ commit }) => commit) : []);
  const replacements = new Map<string, string>();
  for (const [index, { commit, tree, parents: before, author, message: original }] of commits.entries()) {
    const [headers = ''] = String(objects[index]?.bytes).split('\n\n', 1);
    const lacksSignature = sign && !/^gpgsig /m.test(headers);
    const message = reword(original);
    if (!lacksSignature && message === original && !before.some((parent) => replacements.has(parent))) continue;
    const parents = before.map((parent) => replacements.get(parent) ?? parent);
    replacements.set(commit, await writeCommit(git, { tree, parents, message, author, committer: user, sign }));
  }
  const rewritten = replacements.get(head);
  if (rewritten) await git.bytes(['update-ref', '-m', 'commit (amend): for a pull request', 'HEAD', rewritten, head]);
  return rewritten ?? head;
}
