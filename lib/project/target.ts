// The branch that work lands on.
import { refused } from '../errors.js';
import { assertBranchName } from '../git/branches.js';
import { readSymbolicRef } from '../git/refs.js';
import type { Repository } from '../git/repository.js';
import { type CodeCommit, firstTip } from '../git/revisions.js';
import type { Context } from '../ledger/context.js';
import { fetchCode } from '../ledger/sync/fetch.js';
import { type Home, homeOf } from '../ledger/sync/home.js';
import { shellLine } from '../model/command-line.js';

export interface Target extends CodeCommit {
  branch: string;
  /** As a person types it: 'origin/main', or 'main' in a store without a home remote. */
  name: string;
  home: Home | null;
}

const BRANCHES = 'refs/heads/';
const USUAL_NAMES = ['main', 'master', 'trunk'];

/** The target as this clone last saw it, or undefined if it has none. It uses no network. */
export async function findTarget(repository: Repository): Promise<Target | undefined> {
  const home = homeOf(repository);
  const configured = repository.config.get('handoff.target');
  const tracking = home && `refs/remotes/${home.remote}/`;
  const names = configured ? [configured] : ['HEAD', ...USUAL_NAMES];
  const folders = tracking ? [tracking, BRANCHES] : [BRANCHES];
  const tip = await firstTip(
    repository.git,
    folders.flatMap((folder) => names.map((name) => folder + name)),
  );
  if (!tip) return undefined;
  const isAtHome = tracking !== null && tip.ref.startsWith(tracking);
  const branch = tip.pointsAt.slice((isAtHome ? tracking : BRANCHES).length);
  return { branch, name: isAtHome ? `${home?.remote}/${branch}` : branch, home, commit: tip.commit, tree: tip.tree };
}

export async function requireTarget(repository: Repository): Promise<Target> {
  const target = await findTarget(repository);
  if (target) return target;
  const configured = repository.config.get('handoff.target');
  const problem = configured
    ? `'${configured}', which is no branch`
    : `unknown: no branch is named ${USUAL_NAMES.join(' or ')}`;
  throw refused('no-target', `the branch to land on is ${problem}`, { hint: "run 'git config handoff.target BRANCH'" });
}

/** The target as it is now. With `work`, the same fetch brings the commits of every submission. */
export async function fetchTarget(context: Context, { work = false } = {}): Promise<Target> {
  const { repository } = context;
  const home = homeOf(repository);
  if (!home) return requireTarget(repository);
  const branch = await branchAtHome(repository, home);
  const refspecs = [
    `+refs/heads/${branch}:refs/remotes/${home.remote}/${branch}`,
    ...(work ? [`+${home.remoteRef('work/*')}:${home.fetchedRef('work/*')}`] : []),
  ];
  if (await fetchCode(context, home, refspecs)) return requireTarget(repository);
  throw refused('no-target', `'${home.remote}' has no branch '${branch}' to land on`, {
    hint: `run '${shellLine(['git', 'push', home.remote, branch])}', or name another with 'git config handoff.target BRANCH'`,
  });
}

/** A clone knows its remote's default branch. A repository that added the remote later asks once, and remembers. */
async function branchAtHome(repository: Repository, { remote, timeoutMs }: Home): Promise<string> {
  const { git, config } = repository;
  const configured = config.get('handoff.target');
  if (configured) {
    await assertBranchName(git, configured);
    return configured;
  }
  const folder = `refs/remotes/${remote}/`;
  const known = await readSymbolicRef(git, `${folder}HEAD`);
  if (known) return known.slice(folder.length);
  const { stdout } = await git.run(['ls-remote', '--symref', '--', remote, 'HEAD'], {
    network: true,
    mayAsk: true,
    timeoutMs,
  });
  const [, branch] = /^ref: refs\/heads\/(\S+)\tHEAD\n[0-9a-f]{40}/.exec(stdout.toString()) ?? [];
  if (!branch) return (await requireTarget(repository)).branch;
  await git.bytes(['symbolic-ref', `${folder}HEAD`, folder + branch]);
  return branch;
}
