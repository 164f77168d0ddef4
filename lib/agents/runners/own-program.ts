import type { Driver } from './runner.js';

/** The user's own program. Its output is its reply, and only its exit status says that the reply is whole. */
export const ownProgram: Driver = {
  bound: { exact: false, how: 'the command runs once, and is told the bound in GIT_HANDOFF_MAX_ROUNDS' },
  // EX_TEMPFAIL in sysexits.h.
  exits: { 75: 'usage-limit' },
  commandFor: ({ access, maxRequests }, own) => ({
    args: own,
    env: { GIT_HANDOFF_ACCESS: access, GIT_HANDOFF_MAX_ROUNDS: maxRequests?.toString() },
  }),
};
