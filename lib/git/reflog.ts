// Where a ref has been. Each worktree has its own reflog for HEAD, so that one tells what was done there and nowhere else.
import type { Git } from './git.js';

export interface ReflogEntry {
  commit: string;
  parents: string[];
  /** In seconds since 1970. */
  time: number;
  /** git's words for what moved the ref, such as 'commit: Add the cart'. */
  action: string;
}

const MAKES_A_COMMIT =
  /^(commit( \([\w-]+\))?|cherry-pick|revert|am|[^:]* \((pick|continue|squash|fixup|reword|edit|merge)\)):(?! fast-forward$)|^(merge|pull)[^:]*: Merge made by /;

/** Oldest first. Empty if the ref or its reflog does not exist. */
export async function readReflog(git: Git, ref: string): Promise<ReflogEntry[]> {
  const format = '--format=%H%x00%P%x00%gd%x00%gs';
  const { stdout } = await git.run(['log', '--walk-reflogs', '--no-show-signature', '--date=unix', format, ref, '--']);
  const rows = stdout.toString().split('\n').filter(Boolean);
  return rows.reverse().map((row) => {
    const [commit = '', parents = '', selector = '', action = ''] = row.split('\0');
    return {
      commit,
      parents: parents.split(' ').filter(Boolean),
      time: Number(/\{(\d+)\}$/.exec(selector)?.[1]),
      action,
    };
  });
}

/** The commits that these entries made, as opposed to those that they only moved to. */
export function commitsMadeIn(entries: ReflogEntry[]): Set<string> {
  return new Set(entries.filter(({ action }) => MAKES_A_COMMIT.test(action)).map(({ commit }) => commit));
}

/** What a `checkout` or a `switch` left and went to: each is a branch's name, or else a revision. */
export function switchIn({ action }: ReflogEntry): { from: string; to: string } | undefined {
  const [, from, to] = /^checkout: moving from (\S+) to (.+)$/.exec(action) ?? [];
  return from && to ? { from, to } : undefined;
}
