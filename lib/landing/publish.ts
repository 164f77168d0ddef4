// Moves the target to a tested commit, and records its tasks as done.
import { HandoffError } from '../errors.js';
import { afterwards, orWarn } from '../ledger/aftermath.js';
import { updateNote } from '../ledger/notes.js';
import type { Target } from '../project/target.js';
import type { Member } from './batch.js';
import type { Finishing, Lander } from './lander.js';
import { checkoutOf, fastForward, follow, pushTarget } from './move-target.js';

/**
 * Where git can move both refs in one step, it does, and a displaced lander then moves nothing. Elsewhere the target goes
 * first: if we die before recording it, the next `land` finds the change on the target and finishes.
 */
export async function publish(lander: Lander, target: Target, finishing: Finishing): Promise<void> {
  const { context } = lander;
  const { home, branch } = target;
  const { members } = finishing;
  const to = (members.at(-1) as Member).tip.commit;
  const update = { ref: `refs/heads/${branch}`, from: target.commit, to };
  const inTwoSteps = async (move: () => Promise<void>): Promise<void> => {
    await lander.keep(members);
    await move();
    await afterwards({ happened: `${target.name} was moved`, finish: "run 'git handoff land' to record that" }, () =>
      lander.finish(finishing),
    );
  };
  const checkout = home || to === target.commit ? undefined : await checkoutOf(context.repository, branch);
  if (to === target.commit) await lander.finish(finishing);
  else if (checkout) await inTwoSteps(() => fastForward(checkout, target, to));
  else {
    await lander.finish({ ...finishing, alongside: update }).catch((error: unknown) => {
      if (!(home && error instanceof HandoffError && error.code === 'atomic-unsupported')) throw error;
      return inTwoSteps(() => pushTarget(context, home, target, to));
    });
  }
  if (!home) await updateNote(context, to);
  else
    await orWarn(context, `your own '${branch}' was not updated`, () => follow(context.repository, home, target, to));
}
