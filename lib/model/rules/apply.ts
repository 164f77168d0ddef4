import { refused } from '../../errors.js';
import type { Statement } from '../../generated/types.js';
import type { Draft } from '../board.js';
import { isSameAgent } from '../holder.js';
import { saveTask } from '../indexes.js';
import type { Entry, EntryOf, Task } from '../state.js';
import { add, edit } from './definition.js';
import { observe } from './evidence.js';
import { close, offer, recover, redirect, resume, yieldTask } from './handoff.js';
import { abandon, block, claim, deliver, done, move, release, renew, reopen } from './ownership.js';
import { joinRelay, recordStage } from './relay/rules.js';
import { init, redact, share, trustAdd, trustRevoke, upgrade, voidCommits } from './store.js';

type Rule<Type extends Statement['type']> = (board: Draft, entry: EntryOf<Type>) => void;

const RULES: { [Type in Statement['type']]: Rule<Type> } = {
  init,
  share,
  'trust-add': trustAdd,
  'trust-revoke': trustRevoke,
  void: voidCommits,
  redact,
  upgrade,
  add,
  edit: onTask(edit),
  note: onTask(() => {}),
  claim: onTask(claim),
  renew: onTask(renew),
  release: onTask(release),
  block: onTask(block),
  done: onTask(done),
  abandon: onTask(abandon),
  reopen: onTask(reopen),
  move: onTask(move),
  deliver: onTask(deliver),
  capture: onTask(observe),
  scan: onTask(observe),
  yield: onTask(yieldTask),
  recover: onTask(recover),
  offer: onTask(offer),
  redirect: onTask(redirect),
  resume: onTask(resume),
  close: onTask(close),
  relay: joinRelay,
  stage: recordStage,
};

export const STATEMENT_TYPES: string[] = Object.keys(RULES);

export function applyStatement(board: Draft, entry: Entry): void {
  (RULES[entry.type] as Rule<Statement['type']>)(board, entry);
}

/** Makes a rule of a function that checks an entry against its task, and changes the task. */
function onTask<About extends Entry & { subject: string }>(
  change: (task: Task, entry: About, board: Draft) => void,
): (board: Draft, entry: About) => void {
  return (board, entry) => {
    const task = board.task(entry.subject);
    if (!task) throw refused('task-not-found', `no task has the identity ${entry.subject}`);
    change(task, entry, board);
    task.updatedAt = entry.time;
    if (task.claim && isSameAgent(entry.author, task.claim.holder)) task.claim.activeAt = entry.time;
    saveTask(board, task);
  };
}
