// Sets a goal's acceptance list. The list lies outside the definition, so it is stored as a note with an annotation.
import { refused } from '../../errors.js';
import type { Proposal } from '../../ledger/compose.js';
import type { Context } from '../../ledger/context.js';
import { assertItemsWithin, LIMITS } from '../../limits.js';
import { annotate } from '../../model/annotation.js';
import { isGoal } from '../../model/goals.js';
import { hasEnded, type Task } from '../../model/state.js';
import { acceptanceLines } from '../../views/goal-text.js';
import { lines } from '../../views/text.js';
import { portableText } from '../../workspace/portable.js';
import { requireText } from '../task-write.js';

/** The items must be as they are stored. */
export function acceptanceStatement(uid: string, acceptance: string[]): Proposal {
  const text =
    acceptance.length > 0 ? lines('Met when:', ...acceptanceLines({ acceptance })) : 'Met when its tasks are done';
  return { type: 'note', subject: uid, preconditions: {}, body: { text }, ...annotate({ goal: { acceptance } }) };
}

/** A goal that has ended keeps its list, or it would pass for met by one that nobody has tried. */
export function editedAcceptance({ repository, home }: Context, task: Task, items: string[]): Proposal {
  const { name, uid, state } = task;
  const data = { task: name };
  if (!isGoal(task))
    throw refused('not-a-goal', `cannot give '${name}' an acceptance list: it is no goal`, {
      data,
      hint: "say what must be true in the task's body, or name a command with --require",
    });
  if (hasEnded(task))
    throw refused('task-ended', `cannot change the acceptance list of '${name}': it is ${state}`, {
      data,
      hint: `first run 'git handoff reopen ${name}'`,
    });
  assertItemsWithin('acceptance', items.length);
  const stored = items.map((item) =>
    portableText(repository, home, requireText('acceptance', item, LIMITS.contextString)),
  );
  return acceptanceStatement(uid, stored);
}
