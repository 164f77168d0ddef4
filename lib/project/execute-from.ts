// `handoff.executeFrom` narrows whose tasks `run` and `land` take, since taking a task executes what its writers chose.
import { repeatedSetting } from '../git/repository.js';
import { type Context, callerOf } from '../ledger/context.js';
import type { Board } from '../model/board.js';
import { oneLine } from '../views/text.js';

/** Why this machine must leave the task alone, if it must. Every envelope counts, as even a note reaches an agent's prompt. */
export function executionBar(context: Context, board: Board, uid: string): string | undefined {
  const { repository } = context;
  if (!repository.config.has('handoff.executefrom')) return undefined;
  const names = repeatedSetting(repository, 'handoff.executeFrom').flatMap((value) => value.split(','));
  const allowed = [callerOf(context).key, ...names.map((name) => name.trim())];
  const nameOf = (key: string): string => board.key(key)?.name ?? key;
  const stranger = board
    .effectiveHistory(uid)
    .find(({ author: { key } }) => !allowed.includes(key) && !allowed.includes(nameOf(key)));
  return stranger && `the key '${oneLine(nameOf(stranger.author.key))}' wrote to it, and is not in handoff.executeFrom`;
}
