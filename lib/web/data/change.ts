// A change, file by file. Every file is always named; only lines are ever held back.
import { roleOf } from '../../gate/yardstick/roles.js';
import type { Git } from '../../git/git.js';
import { SAFE_DIFF } from '../../landing/diffs.js';
import { inReviewOrder, kindOfFile } from '../../views/review-order.js';
import type { ChangedFile, Range } from '../shapes.js';

/** Above these, a file's lines are sent only when they are asked for. */
const FOLD = { fileLines: 1500, fileLength: 200_000, allLength: 2_000_000 };
const MODES: Record<string, string> = { 100755: 'executable', 120000: 'symbolic link', 160000: 'submodule' };
const NO_MODE = '000000';
const PICTURE = /\.(png|jpe?g|gif|webp)$/i;

export type WholeFile = Omit<ChangedFile, 'folded' | 'patch'> & { patch: string };

/** Changes to tests come first, as they say what the rest is measured by. */
export async function readChangedFiles(git: Git, range: Range): Promise<WholeFile[]> {
  const ordered = inReviewOrder(await diffFiles(git, range), ({ path }) => path);
  return [...ordered.filter(({ kind }) => kind === 'test'), ...ordered.filter(({ kind }) => kind !== 'test')];
}

/** One NUL in a comment, or an attribute, makes git call a script binary, and that must not keep it from a reviewer. */
export async function patchAsText(git: Git, range: Range, { path, oldPath }: WholeFile): Promise<string | undefined> {
  const pathspecs = [path, oldPath ?? path].map((each) => `:(top,literal)${each}`);
  const files = await diffFiles(git, range, ['--text'], pathspecs);
  return files.find((file) => file.path === path)?.patch;
}

async function diffFiles(
  git: Git,
  { from, to }: Range,
  options: string[] = [],
  pathspecs: string[] = [],
): Promise<WholeFile[]> {
  const flags = ['--raw', '--no-abbrev', '-z', '--patch', '--find-renames', '--submodule=short', '--color=never'];
  const args = [...SAFE_DIFF, ...flags, ...options, from, to, '--', ...pathspecs];
  const output = String(await git.bytes(args, { network: true, env: { GIT_LITERAL_PATHSPECS: '0' } }));
  // An empty field ends the list of files, and their patches follow in the same order.
  const end = output.indexOf('\0\0');
  if (end < 0) return [];
  const fields = output.slice(0, end).split('\0');
  const sections = output.slice(end + 2).split(/(?<=\n)(?=diff --git )/);
  const files: WholeFile[] = [];
  for (let field = 0, section = 0; field < fields.length; ) {
    const raw = (fields[field++] as string).slice(1).split(' ');
    const letter = raw[4]?.[0];
    const oldPath = letter === 'R' ? (fields[field++] as string) : null;
    // A file that becomes a link, or the reverse, is printed as a deletion and an addition.
    const count = letter === 'T' ? 2 : 1;
    files.push(toFile(raw, fields[field++] as string, oldPath, sections.slice(section, section + count)));
    section += count;
    if (field === fields.length && section !== sections.length) throw new Error("git's patches do not match its files");
  }
  return files;
}

function toFile(raw: string[], path: string, oldPath: string | null, sections: string[]): WholeFile {
  const [oldMode = '', newMode = '', oldBlob = '', newBlob = ''] = raw;
  const hunksOf = (section: string): string => {
    const start = section.indexOf('\n@@ ');
    return start < 0 ? '' : section.slice(start + 1);
  };
  // The mark makes a change of line endings visible.
  const patch = sections.map(hunksOf).join('').replaceAll('\r\n', '␍\n');
  const isBinary = sections.some((section) => section.includes('\nBinary files '));
  const isTest = [path, oldPath ?? path].some((each) => roleOf(each) !== 'product');
  const images = { before: oldMode === NO_MODE ? null : oldBlob, after: newMode === NO_MODE ? null : newBlob };
  return {
    path,
    oldPath,
    status: oldPath ? 'renamed' : oldMode === NO_MODE ? 'added' : newMode === NO_MODE ? 'deleted' : 'changed',
    kind: isTest ? 'test' : kindOfFile(path),
    mode: modeText(oldMode, newMode),
    added: patch.match(/\n\+/g)?.length ?? 0,
    removed: patch.match(/\n-/g)?.length ?? 0,
    isBinary,
    images: isBinary && PICTURE.test(path) ? images : null,
    patch,
  };
}

function modeText(before: string, after: string): string | null {
  const name = (mode: string): string => MODES[mode] ?? 'file';
  if (before === after) return after === '100755' ? null : (MODES[after] ?? null);
  if (before === NO_MODE || after === NO_MODE) return MODES[before] ?? MODES[after] ?? null;
  return `${name(before)} → ${name(after)}`;
}

export function withFolds(files: WholeFile[]): ChangedFile[] {
  let room = FOLD.allLength;
  return files.map((file) => {
    const folded = foldOf(file, room);
    if (!folded) room -= file.patch.length;
    return { ...file, folded, patch: folded ? null : file.patch };
  });
}

function foldOf({ kind, added, removed, patch }: WholeFile, room: number): string | null {
  if (patch === '') return null;
  if (kind === 'lockfile') return 'This lockfile is folded.';
  if (kind === 'generated') return 'This file is folded, as its name says that it is generated.';
  if (added + removed > FOLD.fileLines || patch.length > FOLD.fileLength) return 'This large change is folded.';
  return patch.length > room ? 'This file is folded, as the whole change is large.' : null;
}
