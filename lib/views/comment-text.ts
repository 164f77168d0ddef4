import type { LineComment } from '../generated/types.js';
import { placeOf } from '../model/line-comments.js';
import { lines, oneLine, quoted } from './text.js';

export interface CommentedLine extends LineComment {
  /** The line itself, or null if this clone cannot read it. */
  code?: string | null;
}

/** A minified file can be one line. */
const CODE_LENGTH = 400;

export function commentText(comment: CommentedLine): string {
  return lines(
    `  ${oneLine(placeOf(comment))}`,
    comment.code?.trim() ? `    | ${oneLine(comment.code, CODE_LENGTH)}` : null,
    quoted(comment.text, '    '),
  );
}
