// The user's commits, with who wrote them and what they say.
import type { Git } from './git.js';
import type { Person } from './merge.js';

export interface LoggedCommit {
  commit: string;
  tree: string;
  parents: string[];
  author: Person & { date: string };
  committedAt: string;
  message: string;
}

const FIELDS = ['%H', '%T', '%P', '%an', '%ae', '%aI', '%cI', '%B'];

/** The commits that `revisions` choose, as `git rev-list` takes them, and that change one of `paths` if any are given. Each comes before its parents. */
export async function readLog(git: Git, revisions: string[], paths: string[] = []): Promise<LoggedCommit[]> {
  const format = `--format=${FIELDS.join('%x00')}%x00`;
  const text = await git.text([
    '--literal-pathspecs',
    'rev-list',
    '--topo-order',
    '--no-commit-header',
    '--encoding=UTF-8',
    format,
    ...revisions,
    '--',
    ...paths,
  ]);
  const values = text.split('\0');
  const commits: LoggedCommit[] = [];
  while (values.length > FIELDS.length) {
    const [commit = '', tree = '', parents = '', name = '', email = '', date = '', committedAt = '', message = ''] =
      values.splice(0, FIELDS.length);
    commits.push({
      commit: commit.trim(),
      tree,
      parents: parents ? parents.split(' ') : [],
      author: { name, email, date },
      committedAt,
      message,
    });
  }
  return commits;
}
