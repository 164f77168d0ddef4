// The real git folders that a sandbox gets private copies of: a worktree's, and those of its submodules.
import { existsSync, readdirSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { ifPresent, ignoring, readFileIfPresent } from '../../files.js';
import { type Environment, Git } from '../../git/git.js';
import { realPath } from '../../git/paths.js';
import { readReflog } from '../../git/reflog.js';
import { readHeadFile, readRefFiles, readReflogFile, SHOWN_REFS, type State, stateFolder } from './state.js';

export interface RealGit {
  root: string;
  gitDir: string;
  /** For a submodule, this is `gitDir`. Each worktree has its own copy of a submodule. */
  commonDir: string;
  env: Environment;
}

export function usesReftable({ commonDir }: RealGit): boolean {
  return existsSync(join(commonDir, 'reftable'));
}

/** The submodules that git has checked out there, at any depth, by its own records. The outer come first. */
export function submodulesOf({ root, gitDir, env }: RealGit): RealGit[] {
  return moduleFolders(join(gitDir, 'modules')).flatMap((folder) => {
    const config = readFileIfPresent(join(folder, 'config'))?.toString() ?? '';
    const [, path = ''] = /^\s*worktree = "?(.*?)"?$/m.exec(config) ?? [];
    const module = { root: resolve(folder, path.replace(/\\(.)/g, '$1')), gitDir: folder, commonDir: folder, env };
    const isThere = module.root.startsWith(root + sep) && ignoring([], () => realPath(module.root)) === module.root;
    return isThere && existsSync(join(module.root, '.git')) ? [module, ...submodulesOf(module)] : [];
  });
}

/** A submodule's name may have slashes. */
function moduleFolders(folder: string): string[] {
  if (existsSync(join(folder, 'HEAD'))) return [folder];
  const entries = ifPresent(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.filter((entry) => entry.isDirectory()).flatMap(({ name }) => moduleFolders(join(folder, name)));
}

export async function readRealRefs(real: RealGit): Promise<Pick<State, 'head' | 'refs' | 'moves'>> {
  const own = stateFolder(real.gitDir);
  if (!usesReftable(real)) {
    // The refs of a bisection or a rebase in the shared folder are the main worktree's.
    const refs = readRefFiles(stateFolder(real.commonDir), SHOWN_REFS.slice(0, 3));
    return { head: readHeadFile(own), refs, moves: readReflogFile(own, 'HEAD') };
  }
  const git = new Git(real.gitDir, real.env, [`--git-dir=${real.gitDir}`]);
  const format = '--format=%(refname) %(if)%(symref)%(then)ref: %(symref)%(else)%(objectname)%(end)';
  const [branch, rows, entries] = await Promise.all([
    git.textIfAny(['symbolic-ref', '-q', 'HEAD']),
    git.lines(['for-each-ref', format, ...SHOWN_REFS.slice(0, 3)]),
    readReflog(git, 'HEAD'),
  ]);
  const moves = entries.map(({ commit, time, action }, index) => {
    const from = entries[index - 1]?.commit ?? '0'.repeat(40);
    return `${from} ${commit} git-handoff <${git.email}> ${time} +0000\t${action}`;
  });
  return {
    head: branch ?? (await git.text(['rev-parse', 'HEAD'])),
    refs: new Map(rows.map((row) => [row.slice(0, row.indexOf(' ')), row.slice(row.indexOf(' ') + 1)])),
    moves,
  };
}
