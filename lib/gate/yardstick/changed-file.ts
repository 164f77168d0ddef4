// A changed file as the rules see it.
import type { Role } from './roles.js';

export interface ChangedFile {
  path: string;
  role: Role;
  /** The target's text. Undefined for a new file. */
  before?: string;
  /** The change's text. Undefined for a deleted file. */
  after?: string;
}

/** The share of a file's lines that a new file must have to be taken for it. git draws the line at the same place. */
const MIN_LIKENESS = 0.5;
/** Beyond this many pairs, only files of the same name are compared. */
const MAX_PAIRS = 10_000;

/** For each new file that is most of a deleted one, that deleted file. */
export function movesAmong(files: ChangedFile[]): Map<ChangedFile, ChangedFile> {
  const deleted = files.filter(({ after }) => after === undefined);
  const added = files.filter(({ before }) => before === undefined);
  const isMany = deleted.length * added.length > MAX_PAIRS;
  const lines = new Map([...deleted, ...added].map((file) => [file, linesOf(file.before ?? file.after)]));
  const likeness = (from: ChangedFile, to: ChangedFile): number => {
    if (isMany && from.path.split('/').at(-1) !== to.path.split('/').at(-1)) return 0;
    const old = [...(lines.get(from) ?? [])];
    return old.filter((line) => lines.get(to)?.has(line)).length / Math.max(1, old.length, lines.get(to)?.size ?? 0);
  };
  const pairs = deleted
    .flatMap((from) => added.map((to) => ({ from, to, score: likeness(from, to) })))
    .filter(({ score }) => score >= MIN_LIKENESS)
    .sort((first, second) => second.score - first.score);
  const moves = new Map<ChangedFile, ChangedFile>();
  const taken = new Set<ChangedFile>();
  for (const { from, to } of pairs) {
    if (moves.has(to) || taken.has(from)) continue;
    moves.set(to, from);
    taken.add(from);
  }
  return moves;
}

function linesOf(text = ''): Set<string> {
  return new Set(
    text
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean),
  );
}
