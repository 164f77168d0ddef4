// One task in full, within a bound, since the reader is often a model.

import type { ShowReply } from '../generated/types.js';
import { LIMITS } from '../limits.js';
import { attemptTable } from './attempt-view.js';
import { dependencyTreeText } from './dependency-tree.js';
import { fitSections, type Section } from './sections.js';
import { fit, table } from './table.js';
import { questionText } from './task-items.js';
import { taskSections } from './task-text.js';
import { oneLine } from './text.js';

export function showText(
  { task, reason, questions, tree, dependents, attempts }: ShowReply,
  now: Date,
  { full = false, columns = Number.POSITIVE_INFINITY } = {},
): string {
  const links = (lead: string, text: string): Section => ({
    lead: `\n${lead}`,
    items: text ? text.split('\n') : [],
    noun: 'task',
    keep: 'first',
  });
  const later = dependents.map(({ id, state, title }) => [id, state, oneLine(title, 60)]);
  const attemptRows = attempts.length > 0 ? attemptTable(attempts, now, '  ').split('\n') : [];
  const sections: Section[] = [
    // An open question is the reason, and is shown with the others, in its own lines.
    ...taskSections(task, now, task.block?.human && questions.at(-1)?.question === reason ? null : reason),
    { lead: '\nQuestions', items: questions.map(questionText), noun: 'question', keep: 'last' },
    { lead: '\nAttempts', items: attemptRows, noun: 'attempt', keep: 'last' },
    links('Waits for', fit(dependencyTreeText(tree, '  '), columns)),
    links('Comes before', table(later, '  ', columns)),
  ];
  const budget = full ? Number.POSITIVE_INFINITY : LIMITS.shownTask;
  return fitSections(sections, budget, `For what is left out: git handoff show ${task.id} --full`);
}
