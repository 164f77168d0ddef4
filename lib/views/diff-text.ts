// A diff as a reviewer reads it: every file's name, and what someone wrote before what a program made.
import { startOf } from './budget.js';
import { inReviewOrder, kindOfFile } from './review-order.js';
import { lines, oneLine, plural, quoted } from './text.js';

export interface ChangedFile {
  path: string;
  /** The path that it was renamed from. */
  from: string | null;
  /** Null for a binary file. */
  counts: { added: number; removed: number } | null;
}

/** Each line of a file's own text starts with a sign or a space, so none can pass for this. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: git may have coloured the line
const FILE_START = /(?<=\n)(?=(?:\x1b\[[\d;]*m)?diff --git )/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: git may have coloured the line
const NEW_PATH = /^(?:\x1b\[[\d;]*m)?diff --git [^\n]* "?b\/([^\n\x1b"]*)/;
const GENERATED_BYTES = 3000;
/** A shorter piece of a file's diff would tell nothing. */
const SHORTEST_PIECE = 1500;

/** A diff that git made with the prefixes a/ and b/, with its files in the order of review. */
export function orderedDiff(diff: string): string {
  return inReviewOrder(diff.split(FILE_START), pathOf).join('');
}

export function fileListText(files: ChangedFile[]): string {
  const sum = (side: 'added' | 'removed'): number =>
    files.reduce((total, { counts }) => total + (counts?.[side] ?? 0), 0);
  const rows = inReviewOrder(files, ({ path }) => path).map(({ path, from, counts }) => {
    const size = counts ? `+${counts.added} -${counts.removed}` : 'binary';
    return quoted(oneLine(`${path}  ${size}${from ? `, renamed from ${from}` : ''}`), '  ');
  });
  return lines(...rows, `  ${plural(files.length, 'file')}, +${sum('added')} -${sum('removed')}`);
}

/**
 * The diff, quoted, in about `budget` bytes. If it is too long, small files stay whole and large ones share the rest
 * equally, and generated files get only what the others leave.
 */
export function excerptOfDiff(diff: string, budget: number, whereTheRestIs: string): string {
  const files = diff
    .split(FILE_START)
    .filter((text) => NEW_PATH.test(text))
    .map((text) => {
      const whole = quoted(text.trimEnd(), '  ');
      const isGenerated = ['generated', 'lockfile'].includes(kindOfFile(pathOf(text)));
      return { whole, isGenerated, size: Buffer.byteLength(whole), shown: '' };
    });
  const isTooLong = files.reduce((total, { size }) => total + size, 0) > budget;
  let room = budget;
  for (const isGenerated of [false, true]) {
    const group = files.filter((file) => file.isGenerated === isGenerated).sort((one, other) => one.size - other.size);
    for (const [index, file] of group.entries()) {
      const fair = isGenerated ? GENERATED_BYTES : Math.max(SHORTEST_PIECE, room / (group.length - index));
      const share = isTooLong ? Math.floor(Math.min(room, fair)) : room;
      if (file.size <= share) file.shown = file.whole;
      else if (share >= SHORTEST_PIECE) file.shown = `${startOf(file.whole, share)}\n  (This file's diff is cut here.)`;
      room -= Buffer.byteLength(file.shown);
    }
  }
  const incomplete = files.filter(({ shown, whole }) => shown !== whole).length;
  return lines(
    ...files.map(({ shown }) => shown || null),
    incomplete > 0 && `  Cut short or left out: the diff of ${plural(incomplete, 'file')}. ${whereTheRestIs}`,
  );
}

/** The summary before the first file has no path. It counts as source, and so stays first. */
function pathOf(text: string): string {
  return NEW_PATH.exec(text)?.[1] ?? '';
}
