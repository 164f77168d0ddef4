import { type Git, splitNul } from './git.js';
import { pathLabel } from './paths.js';

/** The repositories that `commit` adds as links, and that its .gitmodules does not name. No clone can fetch their files. */
export async function strayRepositories(git: Git, base: string, commit: string): Promise<string[]> {
  const flags = ['-r', '-z', '--no-renames', '--diff-filter=AT', '--ignore-submodules=none'];
  const fields = splitNul(await git.bytes(['diff-tree', ...flags, base, commit]));
  const links = fields.filter((_, index) => index % 2 === 1 && /^:\d+ 160000 /.test(String(fields[index - 1])));
  if (links.length === 0) return [];
  const { stdout } = await git.run(['config', '-z', `--blob=${commit}:.gitmodules`, '--get-regexp', '\\.path$']);
  const named = splitNul(stdout).map((entry) => String(entry).split('\n')[1]);
  return links.filter((path) => !named.includes(String(path))).map(pathLabel);
}
