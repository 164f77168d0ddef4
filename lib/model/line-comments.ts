// A reviewer's comments on lines: how they are written, and where a task's history has them.
import type { LineComment } from '../generated/types.js';
import type { Entry } from './state.js';

const FLAG_FORM = /^([^\n]+?):([1-9]\d{0,8}):(.*\S.*)$/s;

/** Reads `FILE:LINE:TEXT`. Undefined for any other text. */
export function parseLineComment(words: string): LineComment | undefined {
  const [, file, line, text] = FLAG_FORM.exec(words) ?? [];
  return file && text ? { file, line: Number(line), text: text.trim() } : undefined;
}

export function placeOf({ file, line, side }: Omit<LineComment, 'text'>): string {
  return `${file}${line === null ? '' : `:${line}`}${side === 'old' ? ' (before the change)' : ''}`;
}

/** A reason and its comments as one text. */
export function withComments(reason: string, comments: LineComment[]): string {
  return [reason, ...comments.map((comment) => `${placeOf(comment)}: ${comment.text}`)].join('\n\n');
}

export function commentsOn(history: Entry[], submission: string): LineComment[] {
  return history.flatMap(({ annotations }) =>
    annotations?.comments?.submission === submission ? annotations.comments.items : [],
  );
}
