// Makes a real git folder show what was done in its private copy. Of the repository's refs, only the task's own branch
// moves. Every step can be done again, so after a kill it is enough to start over.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { savePrivateFile } from '../../files.js';
import type { Environment, Git } from '../../git/git.js';
import { type KeptRefs, saveKeptRefs } from '../../git/kept-refs.js';
import { WAIT_FOR_LOCKS } from '../../git/locks.js';
import { peekRef } from '../../git/on-disk.js';
import { openRepository } from '../../git/repository.js';
import { type Copy, sharedIndexesIn } from './copy.js';
import { type RealGit, readRealRefs, usesReftable } from './real-git.js';
import { commitOfMove, digestOfState, OBJECT_ID, readState, replaceOperation, type State, textOf } from './state.js';
import { IndexChange } from './take-index.js';
import { damaged, Quarantine, takeLargeFiles } from './take-objects.js';

/** Updates `copy`, and says whether anything had changed. `scratch` is a folder that no sandbox can reach. */
export async function takeIn(copy: Copy, env: Environment, scratch: string): Promise<boolean> {
  // The state is read before the objects, as git writes an object before it names it.
  const state = readState(copy.path, sharedIndexesIn(copy.path));
  const digest = digestOfState(state);
  // The real HEAD is moved aside for the project's hooks, and a kill can leave it there.
  const realHead = peekRef({ ...copy, takesLooseObjects: false }, 'HEAD');
  if (digest === copy.taken && (!realHead || realHead.id === copy.commit)) return false;
  const real = { ...copy, env };
  const opened = await openRepository(copy.root, env, { gitDir: copy.gitDir });
  const git = opened.git.with(WAIT_FOR_LOCKS).detached();
  const repository = { ...opened, git };
  const commit = commitAt(state, state.head);
  const changed = changedRefs(copy, state);
  const moves = movesSince(copy.moves, state.moves);
  try {
    const quarantine = await Quarantine.of(repository, copy.path, scratch);
    const index = await IndexChange.between(git, quarantine, state.index);
    const commits = [commit, commitAt(state, copy.own)].filter((each) => each !== null);
    const types = await quarantine.accept([
      ...commits,
      ...[...changed.values()].filter((id) => id !== null),
      ...[...moves, ...state.stash].map(commitOfMove),
      ...[...state.operation.values()].flatMap((bytes) => bytes.toString('latin1').match(/\b[0-9a-f]{40}\b/g) ?? []),
      ...(index?.blobs ?? []),
    ]);
    const missing = commits.find((each) => types.get(each) !== 'commit');
    if (missing) throw damaged(`there is no commit ${missing}`);
    takeLargeFiles(repository, copy.path);

    const isWhole = (line: string): boolean => types.get(commitOfMove(line)) === 'commit';
    const refs = [...changed].filter(([, id]) => id === null || types.has(id));
    const kept = await moveRefs(git, real, state, refs, moves.filter(isWhole));
    await saveKeptRefs(git, copy.gitDir, { ...kept, stash: state.stash.filter(isWhole) });
    await (index ? index.applyTo(git) : git.bytes(['read-tree', 'HEAD']));
    replaceOperation(copy.gitDir, state.operation);
    copy.takenMoves = moves.filter(isWhole).length;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  copy.taken = digest;
  copy.commit = commit;
  return true;
}

function commitAt({ refs }: State, name: string | null): string | null {
  const id = (name && refs.get(name)) ?? name;
  return id && OBJECT_ID.test(id) ? id : null;
}

function isSubmodule({ gitDir, commonDir }: Copy): boolean {
  return gitDir === commonDir;
}

/** How the refs differ from the real ones that the copy began with. A deleted one is null. */
function changedRefs(copy: Copy, { refs }: State): Map<string, string | null> {
  const before = new Map(copy.refs);
  const names = [...new Set([...before.keys(), ...refs.keys()])]
    .filter((name) => before.get(name) !== refs.get(name))
    .filter((name) => [before.get(name), refs.get(name)].every((value) => !value || OBJECT_ID.test(value)))
    .filter((name) => isSubmodule(copy) || !name.startsWith('refs/remotes/'));
  return new Map(names.map((name) => [name, refs.get(name) ?? null]));
}

/** An agent may have expired its reflog. The real one loses nothing by that. */
function movesSince(before: string[], now: string[]): string[] {
  if (before.every((line, index) => now[index] === line)) return now.slice(before.length);
  const earlier = new Set(before);
  return now.filter((line) => !earlier.has(line));
}

/** Moves HEAD and the refs that may move, and returns the others. */
async function moveRefs(
  git: Git,
  copy: Copy & RealGit,
  state: State,
  changed: [string, string | null][],
  moves: string[],
): Promise<Omit<KeptRefs, 'stash'>> {
  const { own } = copy;
  const { head } = state;
  const commit = commitAt(state, head);
  const isReftable = usesReftable(copy);
  // A reftable has no file to write, so there each move is made again.
  for (const line of isReftable ? moves.slice(copy.takenMoves) : []) {
    const action = line.split('\t').slice(1).join('\t') || 'moved';
    await git.bytes(['update-ref', '--no-deref', '-m', action, 'HEAD', commitOfMove(line)]);
  }
  const now = await readRealRefs(copy);
  // A submodule's git folder belongs to this worktree alone, so all of its refs may move.
  const mayMove = (name: string | null): boolean => isSubmodule(copy) || name === own;
  const wanted = new Map(changed.filter(([name]) => mayMove(name)));
  if (own) wanted.set(own, commitAt(state, own) ?? now.refs.get(own) ?? null);
  const updates = [...wanted]
    .filter(([name, id]) => (now.refs.get(name) ?? null) !== id)
    .map(([name, id]) => (id ? `update ${name} ${id}` : `delete ${name}`));
  const input = textOf(['start', ...updates, 'commit']);
  if (updates.length > 0) await git.bytes(['update-ref', '-m', 'handoff: from the sandbox', '--stdin'], { input });

  const branch = commit && head !== commit ? head : null;
  if (branch && mayMove(branch)) {
    if (now.head !== branch) await git.bytes(['symbolic-ref', 'HEAD', branch]);
  } else if (commit && now.head !== commit) await git.bytes(['update-ref', '--no-deref', 'HEAD', commit]);
  if (!isReftable) savePrivateFile(join(copy.gitDir, 'logs', 'HEAD'), textOf([...copy.moves, ...moves]));

  const current = mayMove(branch) ? null : branch;
  const before = new Map(copy.refs);
  const others = changed.filter(([name]) => !mayMove(name) && name !== current);
  return {
    own,
    current,
    refs: Object.fromEntries(others.map(([name, id]) => [name, { id, real: before.get(name) ?? null }])),
  };
}
