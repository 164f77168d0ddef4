// Tells the markers of an unresolved conflict from lines that a file rightly has, as a fixture or a page about git does.
import { type Git, splitNul } from '../../git/git.js';
import type { TreeChange } from '../../git/history.js';
import { requireObjects } from '../../git/objects.js';
import { pathLabel } from '../../git/paths.js';
import { nulSeparated } from '../../git/work-snapshot.js';
import { FIXTURE_PATH } from './litter.js';

const USUAL_SIZE = 7;
const TEST_PATH = /(^|[/._-])(tests?|specs?|examples?)([/._-]|$)|\.(snap|patch|diff)$|Tests?\.\w+$/;
const PROSE_PATH = /\.(md|mdx|markdown|rst|adoc|txt)$/i;
/** Makes git list a diff that may add or remove a marker. Without `--text`, it would pass over a file that has the attribute `-diff`. */
export const MARKER_SEARCH = ['--text', '--no-textconv', '-G^(<{3,}|>{3,}|={7}|\\|{7})([[:space:]]|$)'];

export interface ChangedText {
  path: string;
  before: string;
  after: string;
  /** Its attribute `conflict-marker-size`, if it has that. */
  markerSize?: number;
  /** Whether a merge is known to have left it in conflict. */
  wasInConflict?: boolean;
}

/** `commits` are the ids of the change's own commits and of those that it merged, by which git labels the sides. */
export function hasMarkers(file: ChangedText, commits: string[]): boolean {
  const { path, markerSize = USUAL_SIZE } = file;
  const lines = file.after.split(/\r?\n/);
  const before = file.before.split(/\r?\n/);
  const isFenced = fencedLines(lines);
  const isProse = PROSE_PATH.test(path);
  const holdsSpecimens = FIXTURE_PATH.test(path) || TEST_PATH.test(path);
  const count = (among: string[], line: string): number => among.filter((each) => each === line).length;
  return lines.some((line, index) => {
    const [, sign = '', label] = /^(<+|>+|\|+|=+)(?: (.*))?$/.exec(line) ?? [];
    if (sign.length !== markerSize && sign.length !== USUAL_SIZE) return false;
    if (count(lines, line) <= count(before, line)) return false;
    // Alone, such a line underlines a heading.
    if (sign.startsWith('=')) return file.wasInConflict === true && label === undefined && !isProse;
    if (file.wasInConflict || isGitsLabel(label ?? '', commits)) return true;
    const maySpecimenBeHere = holdsSpecimens || sign.length !== markerSize || (isProse && isFenced[index]);
    return !maySpecimenBeHere || (sign.startsWith('<') && hasSideFrom(lines.slice(index + 1), sign.length, before));
  });
}

function isGitsLabel(label: string, commits: string[]): boolean {
  const id = /^[0-9a-f]{7,40}\b/.exec(label)?.[0];
  return id !== undefined && commits.some((commit) => commit.startsWith(id));
}

/** One side of a real conflict is the text that the file had on the target. Both sides of a new specimen are new. */
function hasSideFrom(rest: string[], size: number, before: string[]): boolean {
  const isSign = (line: string, sign: string): boolean => line.split(' ')[0] === sign.repeat(size);
  const end = rest.findIndex((line) => isSign(line, '>'));
  const sides: string[][] = [[]];
  for (const line of rest.slice(0, Math.max(end, 0))) {
    if (isSign(line, '=') || isSign(line, '|')) sides.push([]);
    else sides.at(-1)?.push(line);
  }
  const text = `\n${before.join('\n')}\n`;
  return sides.some((side) => side.join('').trim() !== '' && text.includes(`\n${side.join('\n')}\n`));
}

function fencedLines(lines: string[]): boolean[] {
  let isInside = false;
  return lines.map((line) => {
    if (/^\s*(```|~~~)/.test(line)) isInside = !isInside;
    return isInside;
  });
}

export interface MarkerSearch {
  base: string;
  commit: string;
  changes: TreeChange[];
  commits: string[];
  conflicts: string[];
}

/** The changed files that have the markers of a conflict, whoever made them. */
export async function markedPaths(git: Git, search: MarkerSearch): Promise<string[]> {
  const args = ['diff-tree', '-r', '-z', '--name-only', '--no-renames', ...MARKER_SEARCH, search.base, search.commit];
  const likely = new Set(splitNul(await git.bytes(args, { network: true })).map(pathLabel));
  const files = search.changes.filter(
    ({ path, after }) => after?.mode.startsWith('100') && likely.has(pathLabel(path)),
  );
  if (files.length === 0) return [];
  const input = nulSeparated(files.map(({ path }) => path));
  const attributes = splitNul(await git.bytes(['check-attr', '-z', '--stdin', 'conflict-marker-size'], { input }));
  const marked: string[] = [];
  for (const [index, { path, before, after }] of files.entries()) {
    const oids = [after, before].flatMap((side) => (side?.mode.startsWith('100') ? side.oid : []));
    const [now = '', earlier = ''] = (await requireObjects(git, oids)).map(({ bytes }) => bytes.toString('latin1'));
    // A file that was only moved brings its lines along.
    if (search.changes.some((other) => !other.after && other.before?.oid === after?.oid)) continue;
    const label = pathLabel(path);
    const file: ChangedText = {
      path: label,
      before: earlier,
      after: now,
      markerSize: Number(String(attributes[3 * index + 2])) || undefined,
      wasInConflict: search.conflicts.includes(label),
    };
    if (hasMarkers(file, search.commits)) marked.push(label);
  }
  return marked;
}
