// Gathers what is asked of a task besides its own text, for its workers and its reviewers.
import type { Question } from '../generated/types.js';
import type { Context } from '../ledger/context.js';
import type { Board } from '../model/board.js';
import { tasksAbove } from '../model/goals.js';
import { commentsOn } from '../model/line-comments.js';
import { questionsIn } from '../model/questions.js';
import type { Entry, Task } from '../model/state.js';
import { askedRevision } from '../model/steering.js';
import { notesIn, rejectionsIn } from '../model/task-past.js';
import { commentedLines } from '../project/commented-lines.js';
import type { CommentedLine } from '../views/comment-text.js';
import type { Ancestor, Instructions } from '../views/task-items.js';
import { toQuestions } from '../views/task-view.js';

export async function instructionsOf(context: Context, board: Board, task: Task): Promise<Instructions> {
  const history = board.effectiveHistory(task.uid);
  const earlierReviews = await Promise.all(
    rejectionsIn(history).map(async (rejection) => ({
      ...rejection,
      comments: await commentsWithCode(context, board, history, board.entry(rejection.id) as Entry),
    })),
  );
  return {
    ancestors: tasksAbove(board, task)
      .toReversed()
      .map((ancestor) => describeAncestor(board, ancestor)),
    questions: questionsOf(history),
    notes: notesIn(history),
    earlierReviews,
  };
}

/** The comments that came with the envelope that sent a submission back. They lack their code where it cannot be read. */
export async function commentsWithCode(
  { repository }: Context,
  board: Board,
  history: Entry[],
  { annotations }: Entry,
): Promise<CommentedLine[]> {
  const id = annotations?.returned?.submission;
  const comments = id ? commentsOn(history, id) : [];
  const submission = id && board.entry(id)?.annotations?.submission;
  if (!submission || comments.length === 0) return comments;
  return commentedLines(repository.git, submission, comments).catch(() => comments);
}

function describeAncestor(board: Board, ancestor: Task): Ancestor {
  const history = board.effectiveHistory(ancestor.uid);
  return {
    id: ancestor.name,
    revision: askedRevision(board, ancestor),
    title: ancestor.definition.title,
    body: ancestor.definition.body,
    acceptance: ancestor.goal?.acceptance ?? [],
    notes: notesIn(history).filter(({ isHistory }) => !isHistory),
    answers: questionsOf(history).filter(({ answer }) => answer),
  };
}

/** The question of a stuck task goes on to quote the last review or attempt, which a brief has already. */
function questionsOf(history: Entry[]): Question[] {
  const asked = questionsIn(history);
  return toQuestions(history).map((each, index) =>
    asked[index]?.question.annotations?.stuck
      ? { ...each, question: each.question.replace(/(?<=^(Stuck after|It has cost) .*? [Ss]hould it go on\?).*/s, '') }
      : each,
  );
}
