// Reads the hunks of one file's patch.

export interface Line {
  kind: 'hunk' | 'added' | 'removed' | 'same' | 'remark';
  text: string;
  /** Its number before and after the change, on the sides that have it. */
  before?: number;
  after?: number;
  /** The part of the text that differs from the line that it replaces, or that replaces it. */
  differs?: { start: number; end: number };
}

export function linesOf(patch: string): Line[] {
  const lines: Line[] = [];
  let before = 0;
  let after = 0;
  for (const line of patch.replace(/\n$/, '').split('\n')) {
    const hunk = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line);
    const text = line.slice(1);
    if (hunk) {
      before = Number(hunk[1]);
      after = Number(hunk[2]);
      lines.push({ kind: 'hunk', text: line });
    } else if (line[0] === '+') lines.push({ kind: 'added', text, after: after++ });
    else if (line[0] === '-') lines.push({ kind: 'removed', text, before: before++ });
    else if (line[0] === '\\') lines.push({ kind: 'remark', text: text.trim() });
    else lines.push({ kind: 'same', text, before: before++, after: after++ });
  }
  markReplacements(lines);
  return lines;
}

/** Where some lines give way to as many others, each is compared with its counterpart. */
function markReplacements(lines: Line[]): void {
  const letters = lines.map(({ kind }) => (kind === 'removed' ? '-' : kind === 'added' ? '+' : ' ')).join('');
  for (const { 1: removed = '', 2: added = '', index } of letters.matchAll(/(-+)(\+*)/g)) {
    if (removed.length !== added.length) continue;
    for (let at = index; at < index + removed.length; at++)
      markDifference(lines[at] as Line, lines[at + removed.length] as Line);
  }
}

function markDifference(old: Line, next: Line): void {
  const shorter = Math.min(old.text.length, next.text.length);
  let start = 0;
  let tail = 0;
  while (start < shorter && old.text[start] === next.text[start]) start++;
  while (start + tail < shorter && old.text.at(-1 - tail) === next.text.at(-1 - tail)) tail++;
  // The mark covers whole words, and never half of a surrogate pair.
  const isInWord = (char = ''): boolean => /[\w\u0080-\uffff]/.test(char);
  while (start > 0 && isInWord(old.text[start - 1])) start--;
  while (tail > 0 && isInWord(old.text.at(-tail))) tail--;
  if (start + tail <= shorter / 4) return;
  for (const line of [old, next]) line.differs = { start, end: line.text.length - tail };
}
