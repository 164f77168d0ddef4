// A proposed task or a plan, with all that lies below it, as replies give it.
import type { ProposalView } from '../generated/types.js';
import type { Board } from '../model/board.js';
import { commandText } from '../model/command-line.js';
import { tasksBelow } from '../model/goals.js';
import { stageOf } from '../model/stage.js';
import type { Task } from '../model/state.js';
import { sha256 } from '../signing/canonical.js';

export function toProposalView(board: Board, task: Task): ProposalView {
  const nameOf = (uid: string): string => board.requireTask(uid).name;
  return {
    version: versionOf(board, task),
    tasks: tasksBelow(board, task).map((each) => ({
      id: each.name,
      title: each.definition.title,
      body: each.definition.body,
      state: each.state,
      stage: stageOf(each),
      parent: nameOf(each.definition.parent as string),
      after: each.definition.after.map(nameOf),
      requires: each.definition.commands.map(commandText),
    })),
  };
}

/** Changes with any word of the proposal, and when it is accepted. */
export function versionOf(board: Board, task: Task): string {
  return sha256([task.ownership, ...revisionsOf(board, task)].join());
}

/** The envelopes that say what the proposal is. A note counts, since workers read it and it may set the acceptance list. */
export function revisionsOf(board: Board, task: Task): string[] {
  return [task, ...tasksBelow(board, task)].flatMap(({ uid, revision }) => {
    const notes = board.effectiveHistory(uid).filter(({ type }) => type === 'note');
    return [revision.id, ...notes.map(({ id }) => id)];
  });
}
