// How a run reads a reviewer's reply.
import type { LineComment } from '../generated/types.js';
import { outsideCode } from './last-words.js';

export interface Verdict {
  approves: boolean;
  reasons: string;
}

/** Such as 'lib/a.js:12: text', '2. `lib/a.js:12` - text' and '- **lib/a.js:12-14**: text'. */
const POINT =
  /^(?:[-*•] +|(\d+[.)] +))?[*`]*((?=[^\s:]*[a-z])[^\s:*`]+):([1-9]\d{0,8})([-–]\d+)?(?::\d+)?[*`]*(?::[*`]*| +[-–—])\s+(\S.*)$/i;
const VERDICT = /^verdict:(approve|reject)(?:e?d)?\.?$/;
const FENCE = /^\s*(```|~~~)/;

/**
 * An approval counts only as the last line, so one that the reviewer quotes from the submission is none. A rejection can do no
 * such harm, and also counts before its reasons.
 */
export function verdictIn(reply: string): Verdict | undefined {
  const rows = reply.trim().split('\n');
  const isProse = outsideCode(rows);
  const words = rows.map(
    (row, index) => isProse[index] && VERDICT.exec(row.replace(/[*_`\s]/g, '').toLowerCase())?.[1],
  );
  const index = words.at(-1) ? rows.length - 1 : words.includes('approve') ? -1 : words.lastIndexOf('reject');
  if (index < 0) return undefined;
  return { approves: words[index] === 'approve', reasons: rows.toSpliced(index, 1).join('\n').trim() };
}

/** Parts the points that start with a file and a line from the rest. Each word ends up in exactly one of the two. */
export function pointsIn(reasons: string): { text: string; comments: LineComment[] } {
  const rest: string[] = [];
  const comments: LineComment[] = [];
  let open: LineComment | undefined;
  let isCode = false;
  let previous = '';
  for (const row of reasons.split(/\r?\n/)) {
    const [, number = '', file, line, range, text] = (!isCode && POINT.exec(row)) || [];
    const startsAnother = /^([-*•#]|\d+[.)] )/.test(row) || (previous.trim() === '' && /^\S/.test(row));
    if (file) {
      open = { file, line: Number(line), text: `${number}${range ? `(to line ${range.slice(1)}) ` : ''}${text}` };
      comments.push(open);
    } else if (open && (isCode || FENCE.test(row) || !startsAnother)) {
      open.text += `\n${row}`;
    } else {
      open = undefined;
      rest.push(row);
    }
    if (FENCE.test(row)) isCode = !isCode;
    previous = row;
  }
  return {
    text: rest.join('\n').trim(),
    comments: comments.map((comment) => ({ ...comment, text: comment.text.trimEnd() })),
  };
}
