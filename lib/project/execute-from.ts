// `handoff.executeFrom` narrows whose tasks `run` and `land` take, since taking a task executes what its writers chose.
import { type Context, callerOf } from '../ledger/context.js';
import type { Board } from '../model/board.js';
import { oneLine } from '../views/text.js';

/** Why this machine must leave the task alone, if it must. Every envelope counts, as even a note reaches an agent's prompt. */
export function executionBar(context: Context, board: Board, uid: string): string | undefined {
  const setting = context.repository.config.get('handoff.executefrom');
  if (setting === undefined) return undefined;
  const allowed = [callerOf(context).key, ...setting.split(',').map((name) => name.trim())];
  const nameOf = (key: string): string => board.key(key)?.name ?? key;
  const stranger = board
    .effectiveHistory(uid)
    .find(({ author: { key } }) => !allowed.includes(key) && !allowed.includes(nameOf(key)));
  return stranger && `the key '${oneLine(nameOf(stranger.author.key))}' wrote to it, and is not in handoff.executeFrom`;
}
