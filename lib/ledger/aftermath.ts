// A failure must not pass for "nothing happened" once something has.
import { asHandoffError, HandoffError, unavailable } from '../errors.js';
import type { Context } from './context.js';

/** Runs what is left of a command that has taken effect. A failure then says what happened, and how to `finish`. */
export async function afterwards<Result>(
  { happened, finish }: { happened: string; finish: string },
  work: () => Promise<Result>,
): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    const cause = asHandoffError(error);
    if (!cause) throw error;
    throw unavailable(cause.code, `${happened}, but then: ${cause.message}`, {
      data: { ...cause.data, happened: true },
      hint: `once that is mended, ${finish}`,
      cause,
    });
  }
}

/** Whether a command may have taken effect, though it failed with this error. Its other effects must then stay. */
export function mayHaveHappened(error: unknown): boolean {
  return error instanceof HandoffError && (error.code === 'outcome-unknown' || error.data.happened === true);
}

/** Runs work that a command can succeed without, and turns its failure into a warning. */
export async function orWarn<Result>(
  context: Context,
  consequence: string,
  work: () => Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    const cause = asHandoffError(error);
    if (!cause) throw error;
    const wayOut = cause.code === 'remote-unreachable' ? "run 'git handoff sync' later" : cause.hint;
    context.warn(`${consequence}: ${cause.message}${wayOut ? `; ${wayOut}` : ''}`);
    return undefined;
  }
}
