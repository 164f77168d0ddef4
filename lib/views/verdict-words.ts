// How a run reads a reviewer's reply.
import type { LineComment } from '../generated/types.js';

export interface Verdict {
  approves: boolean;
  reasons: string;
}

/** Such as 'lib/a.js:12: text', '2. `lib/a.js:12` - text' and '- **lib/a.js:12-14**: text'. */
const POINT =
  /^(?:[-*•] +|(\d+[.)] +))?[*`]*((?=[^\s:]*[a-z])[^\s:*`]+):([1-9]\d{0,8})([-–]\d+)?(?::\d+)?[*`]*(?::[*`]*| +[-–—])\s+(\S.*)$/i;
const FENCE = /^\s*(```|~~~)/;

/** Only the last line counts, so a verdict that the reviewer quotes from the submission is none. */
export function verdictIn(reply: string): Verdict | undefined {
  const last = (reply.trim().split('\n').at(-1) as string).trim();
  const [, word] = /^verdict:(approve|reject)(?:e?d)?\.?$/.exec(last.replace(/[*_`\s]/g, '').toLowerCase()) ?? [];
  return word ? { approves: word === 'approve', reasons: reply.trim().slice(0, -last.length).trim() } : undefined;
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
