// Whether a change is still on a target that no longer has its commit. A reworded, rebased, filtered or squashed history
// keeps the change, and a reset or a dropped commit does not. The signs are tried from the cheapest on.
import type { LandingAnnotation } from '../generated/types.js';
import type { Git } from '../git/git.js';
import { diffTrees, type TreeChange } from '../git/history.js';
import { type LoggedCommit, readLog } from '../git/log.js';
import { EMPTY_TREE, readObjects } from '../git/objects.js';
import { pathLabel } from '../git/paths.js';
import type { Board } from '../model/board.js';
import type { EntryOf, Submission, Task } from '../model/state.js';
import type { Target } from './target.js';

/** A landing whose commit is not in the target's history. */
export interface LostLanding {
  task: Task;
  landing: LandingAnnotation;
  /** This clone has the commit. */
  isPresent: boolean;
}

/** One file as it was before a change, after it, and as the target has it. Null where there is no such file. */
export interface FileVersions {
  before: string | null;
  after: string | null;
  now: string | null;
}

/** How much of the target's history is searched. */
const SEARCHED_COMMITS = 2000;

/** The tasks whose change the target lacks. `lost` is oldest first. */
export async function withoutSurvivors(git: Git, board: Board, target: Target, lost: LostLanding[]): Promise<Task[]> {
  // Shortened, so that a thousand ids fit on a command line.
  const present = lost.filter(({ isPresent }) => isPresent).map(({ landing }) => landing.commit.slice(0, 20));
  const sinceFork = lost[0]?.isPresent ? [`^${lost[0].landing.commit}`] : [];
  const [history, originals] = await Promise.all([
    readLog(git, [`--max-count=${SEARCHED_COMMITS}`, target.commit, ...sinceFork]),
    present.length > 0 ? readLog(git, ['--no-walk', ...present]) : [],
  ]);
  const parents = await readObjects(
    git,
    history.map(({ parents: [parent] }) => `${parent ?? EMPTY_TREE}^{tree}`),
  );
  const withParents = history.map((commit, index) => ({ commit, from: parents[index]?.oid ?? EMPTY_TREE }));
  // A filter that takes a change out can leave its commit behind, empty.
  const copies = withParents
    .filter(({ commit, from }) => commit.tree !== from && board.entriesBy('landed', commit.commit).length === 0)
    .map(({ commit }) => commit);
  const uncopied = lost.filter(({ task, landing }) => {
    const original = originals.find(({ commit }) => commit === landing.commit);
    return !copies.some((copy) => isCopy(copy, task, original));
  });
  if (uncopied.length === 0) return [];

  const [whole = [], ...diffs] = await diffTrees(git, [
    [EMPTY_TREE, target.tree],
    ...withParents.map(({ commit, from }): [string, string] => [from, commit.tree]),
  ]);
  const files = new Map(whole.map(({ path, after }) => [pathLabel(path), after?.oid]));
  const versions = new Set(
    [whole, ...diffs].flat().map(({ path, after }) => `${after?.oid ?? null} ${pathLabel(path)}`),
  );
  // A squash keeps only the last version of a file, so one that a later landing wrote vouches for the earlier ones.
  const surviving = new Set<string>();
  const dropped: Task[] = [];
  for (const each of lost.toReversed()) {
    const { paths, omitted } = (board.entry(each.task.ownership) as EntryOf<'done'>).body.changes;
    for (const { path, blob } of paths)
      if (versions.has(`${blob} ${path}`) || (blob === null && !files.has(path))) surviving.add(path);
    const found = paths.filter(({ path }) => surviving.has(path)).length;
    if (!uncopied.includes(each) || (found > 0 && found === paths.length && omitted === 0)) continue;
    const changed = await readVersions(git, each, files);
    if (changed ? !keepsMostLines(changed) : 2 * found < paths.length) dropped.unshift(each.task);
  }
  return dropped;
}

/** A rebase, an amend and a filter keep a commit's author date. The trailer ties a reworded one to its task. */
function isCopy({ author, message }: LoggedCommit, { name }: Task, original: LoggedCommit | undefined): boolean {
  const namesTask = message.includes(`\nHandoff-Task: ${name}\n`);
  if (!original) return namesTask;
  return author.date === original.author.date && (namesTask || message === original.message);
}

/** Undefined if this clone lacks the change. */
async function readVersions(
  git: Git,
  { task, landing, isPresent }: LostLanding,
  files: Map<string, string | undefined>,
): Promise<FileVersions[] | undefined> {
  const { base, commit } = task.submission as Submission;
  // Where a person or a host did the merging, the landed commit may hold more than this task, or only part of it.
  const ends = isPresent && landing.before ? [landing.before, landing.commit] : [base, commit];
  const [from, to] = await readObjects(
    git,
    ends.map((end) => `${end}^{tree}`),
  );
  if (!from || !to) return undefined;
  const [changes = []] = await diffTrees(git, [[from.oid, to.oid]]);
  const oidsOf = ({ path, before, after }: TreeChange) => [before?.oid, after?.oid, files.get(pathLabel(path))];
  const oids = [...new Set(changes.flatMap(oidsOf))].filter((oid) => oid !== undefined);
  const objects = await readObjects(git, oids);
  // A submodule's commit is not in this repository, so its id stands for its content.
  const texts = new Map(oids.map((oid, index) => [oid, objects[index]?.bytes.toString('latin1') ?? oid]));
  return changes.map((change) => {
    const [before = null, after = null, now = null] = oidsOf(change).map((oid) => (oid ? texts.get(oid) : null));
    return { before, after, now };
  });
}

/** Whether more than half of the lines that a change added or removed are still so. True for a change of no line. */
export function keepsMostLines(files: FileVersions[]): boolean {
  let changed = 0;
  let kept = 0;
  for (const file of files) {
    const before = countLines(file.before);
    const after = countLines(file.after);
    const now = countLines(file.now);
    for (const line of new Set([...before.keys(), ...after.keys()])) {
      const was = before.get(line) ?? 0;
      const direction = Math.sign((after.get(line) ?? 0) - was);
      if (direction === 0) continue;
      changed++;
      if (Math.sign((now.get(line) ?? 0) - was) === direction) kept++;
    }
  }
  return changed === 0 || 2 * kept > changed;
}

/** An empty file counts as one empty line, so that adding it is a change. */
function countLines(text: string | null): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of text?.trim().split(/\s*\n\s*/) ?? []) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}
