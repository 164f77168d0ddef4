// Looks up the code that a reviewer's comments are about.
import type { LineComment } from '../generated/types.js';
import type { Git } from '../git/git.js';
import { readObjects } from '../git/objects.js';
import type { CommentedLine } from '../views/comment-text.js';

export async function commentedLines(
  git: Git,
  { base, commit }: { base: string; commit: string },
  comments: LineComment[],
): Promise<CommentedLine[]> {
  const nameOf = ({ file, side }: LineComment): string => `${side === 'old' ? base : commit}:${file}`;
  // git reads one name to a line, and dies on a path that starts with '../'.
  const names = [...new Set(comments.filter(({ file }) => !/\p{Cc}|^\.\.?\//u.test(file)).map(nameOf))];
  const objects = await readObjects(git, names);
  const files = new Map(
    names.map((name, index) => {
      const object = objects[index];
      const isText = object?.type === 'blob' && !object.bytes.includes(0);
      const text = isText ? object.bytes.toString() : undefined;
      return [name, text?.replace(/\r?\n$/, '').split(/\r?\n/)];
    }),
  );
  return comments.map((comment) => ({
    ...comment,
    code: comment.line === null ? null : (files.get(nameOf(comment))?.[comment.line - 1] ?? null),
  }));
}
