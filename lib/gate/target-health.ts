// Whether the target passes the project's own commands, for a caller that is not landing anything.
import type { Failure } from '../checkouts/check-run.js';
import type { Context } from '../ledger/context.js';
import type { Board } from '../model/board.js';
import { sameCommand, shortfall } from '../model/rules/evidence.js';
import { MERGE_QUEUE } from '../model/stage.js';
import type { Policy } from '../project/policy-file.js';
import type { Target } from '../project/target.js';
import { type CheckOptions, withChecker } from './checker.js';

/** How the target fails, if it does so twice. Nothing is run if a lander has recorded a pass on this very tree. */
export async function failureOnTarget(
  context: Context,
  board: Board,
  target: Target,
  policy: Policy | null,
  options: CheckOptions,
): Promise<Failure | undefined> {
  const required = policy?.require ?? [];
  const passed = board
    .entriesBy('content', target.tree)
    .flatMap(({ type, body, author }) =>
      type === 'capture' && body.kind === 'command' && author.agent === MERGE_QUEUE && !shortfall(body, target.tree)
        ? [body.command]
        : [],
    );
  if (required.every((each) => passed.some((command) => sameCommand(command, each)))) return undefined;
  return withChecker(context, options, async (checker) => {
    const round = (): Promise<Failure | undefined> => checker.test(target, required, policy, target.name);
    return (await round()) && round();
  });
}
