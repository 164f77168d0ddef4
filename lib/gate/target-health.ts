// Whether the target passes the project's own commands, for a caller that is not landing anything.

import { assertNotStopped, type Failure } from '../checkouts/check-run.js';
import { Scratch } from '../checkouts/scratch.js';
import type { Context } from '../ledger/context.js';
import { touchLock, withLock } from '../ledger/lock.js';
import { MINUTE } from '../limits.js';
import type { Board } from '../model/board.js';
import { sameCommand, shortfall } from '../model/rules/evidence.js';
import type { Policy } from '../project/policy-file.js';
import type { Target } from '../project/target.js';
import { Checker, type CheckOptions } from './checks.js';

/** How the target fails, if it does so twice. A command is not run if the ledger has a pass of it on this very tree. */
export async function failureOnTarget(
  context: Context,
  board: Board,
  target: Target,
  policy: Policy | null,
  options: CheckOptions,
): Promise<Failure | undefined> {
  const { repository } = context;
  const passes = board
    .entriesBy('content', target.tree)
    .flatMap(({ type, body }) =>
      type === 'capture' && body.kind === 'command' && !shortfall(body, target.tree) ? body : [],
    );
  const unproven = (policy?.require ?? []).filter((each) => !passes.some(({ command }) => sameCommand(command, each)));
  if (unproven.length === 0) return undefined;
  const test = async (): Promise<Failure | undefined> => {
    const checker = new Checker(context, await Scratch.open(context, target.commit), options);
    const round = (): Promise<Failure | undefined> => checker.test(target, unproven, policy?.setup ?? [], target.name);
    const heartbeat = setInterval(() => touchLock(repository, 'land'), MINUTE);
    try {
      return (await round()) && (await round());
    } finally {
      clearInterval(heartbeat);
    }
  };
  return withLock(repository, 'land', test, () => assertNotStopped(options.signal));
}
