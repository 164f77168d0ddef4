// What an agent is told when its session starts, and what its user is told when it stops on a failure.
import { worktreesAround } from '../git/on-disk.js';
import { callerOf } from '../ledger/context.js';
import { holds } from '../model/holder.js';
import { recoverLine } from '../views/prime-text.js';
import { oneLine } from '../views/text.js';
import type { HookCaller } from './guard/guard.js';
import { readBoard } from './guard/read-board.js';
import { openStore } from './open-store.js';
import { primeFrom } from './prime.js';

export async function atSessionStart(cwd: string, caller: HookCaller): Promise<string | undefined> {
  const store = await storeAt(cwd, caller);
  return store && primeFrom(store.context, store.board).brief;
}

export async function afterFailedStop(
  cwd: string,
  caller: HookCaller,
  error = 'an error',
): Promise<object | undefined> {
  const store = await storeAt(cwd, caller);
  if (!store) return undefined;
  const { context, board } = store;
  const author = callerOf(context);
  const here = author.worktree ? board.tasksIn(author.worktree) : [];
  const held = here.filter((task) => holds(author, task));
  // An agent that has already handed over, or that never had the worktree, leaves nothing to recover.
  if (held.length === 0 && here.some(({ state }) => state === 'waiting' || state === 'claimed')) return undefined;
  const commands = (held.length > 0 ? held : [undefined]).map((task) => recoverLine(task?.name, context.agent));
  const systemMessage = `${oneLine(context.agent)} stopped (${oneLine(error, 80)}). To let another agent carry on, run: ${commands.join(' and ')}`;
  // Claude Code may not display a message for this event, so the terminal is also asked for a notification.
  return { systemMessage, terminalSequence: `\x1b]9;${oneLine(systemMessage)}\x07` };
}

async function storeAt(cwd: string, { agent, sessions, env, now }: HookCaller): ReturnType<typeof openStore> {
  for (const location of worktreesAround(cwd)) {
    if (!(await readBoard(location, env))) continue;
    return openStore({ cwd: location.root, env, agent: agent ?? undefined, session: sessions[0], now: () => now });
  }
  return undefined;
}
