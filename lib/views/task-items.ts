// The parts of a brief that say what is asked: the task, the goals above it, and what people have said. Workers and
// reviewers get the same, and all of it whole.
import type { Question, TaskView } from '../generated/types.js';
import type { PastNote, Rejection } from '../model/task-past.js';
import type { BriefItem } from './budget.js';
import { type CommentedLine, commentText } from './comment-text.js';
import { label } from './label.js';
import { lines, quoted } from './text.js';

export interface Ancestor {
  id: string;
  /** The id of the envelope that made it ask for what it does now. */
  revision: string;
  title: string;
  body: string;
  acceptance: string[];
  /** What people have said of it, which holds for its parts too. */
  notes: PastNote[];
  answers: Question[];
}

export interface PastReview extends Rejection {
  comments: CommentedLine[];
}

export interface Instructions {
  ancestors: Ancestor[];
  questions: Question[];
  notes: PastNote[];
  /** The rejections that the work has been submitted again since. */
  earlierReviews: PastReview[];
}

export function definitionItem({ title, body, spec }: Pick<TaskView, 'title' | 'body' | 'spec'>): BriefItem {
  const text = lines(title, body || null, spec && `Spec: ${spec}`);
  return { heading: 'Task', rank: 1, isWhole: true, text: quoted(text, '  ') };
}

export function ancestorItems(ancestors: Ancestor[]): BriefItem[] {
  const heading = 'The task is one part of this. Keep to its constraints, and leave its other parts to their own tasks';
  const item = (text: string, key?: string): BriefItem => ({ heading, rank: 2, isWhole: true, text, key });
  return ancestors.flatMap(({ id, revision, title, body, acceptance, notes, answers }) => {
    const criteria = acceptance.map((each) => quoted(`- ${each}`, '  '));
    return [
      item(lines(`  '${id}':`, quoted(lines(title, body || null), '  ')), revision),
      ...(criteria.length > 0 ? [item(lines('  Once all its parts have landed, these must hold:', ...criteria))] : []),
      ...answers.map((answer) => item(questionText(answer))),
      ...notes.map((note) => item(lines(`  A note on '${id}':`, noteText(note)), note.id)),
    ];
  });
}

export function remarkItems({ questions, notes, earlierReviews }: Instructions): BriefItem[] {
  return [
    ...questions.toReversed().map((question, index) => ({
      heading: 'Questions, latest first',
      rank: index === 0 ? 1 : 3,
      isWhole: true,
      key: `question ${questions.length - index} ${question.answer !== null}`,
      text: questionText(question),
    })),
    ...notes.toReversed().map((note) => ({
      heading: note.isPersons ? 'What people have added to the task, latest first' : 'Notes, latest first',
      rank: note.isHistory ? 8 : 2,
      isWhole: !note.isHistory,
      key: note.id,
      text: noteText(note),
    })),
    ...earlierReviews.toReversed().map((review) => ({
      heading: 'Earlier reviews, latest first. The work has been revised since, and should still meet them',
      rank: 3,
      isWhole: true,
      key: review.id,
      text: rejectionText(review),
    })),
  ];
}

export function rejectionText({ by, reason, comments }: PastReview): string {
  return lines(`  Rejected in review, by ${label(by)}:`, quoted(reason, '  '), ...comments.map(commentText));
}

export function questionText({ question, askedBy, answer, answeredBy }: Question): string {
  return lines(
    `  ${label(askedBy)} asked:`,
    quoted(question, '  '),
    answer === null
      ? '  Nobody has answered.'
      : `  ${label(answeredBy ?? '')} ${answer ? 'answered:' : 'reopened it, and gave no answer.'}`,
    answer ? quoted(answer, '  ') : null,
  );
}

function noteText({ agent, text }: PastNote): string {
  return quoted(`${agent}: ${text}`, '  ');
}
