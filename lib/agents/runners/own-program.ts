import type { Driver } from './runner.js';

/** The program's cost so far, in US dollars. A later line replaces an earlier one. */
const COST_LINE = /^\s*Cost:\s*\$(\d{1,6}(?:\.\d+)?|\.\d+)\s*$/i;

/** The user's own program. Its output is its reply, and only its exit status says that the reply is whole. */
export const ownProgram: Driver = {
  bound: { exact: false, how: 'the command runs once, and is told the bound in GIT_HANDOFF_MAX_ROUNDS' },
  // EX_TEMPFAIL in sysexits.h.
  exits: { 75: 'usage-limit' },
  commandFor: ({ access, maxRequests, budgetUsd }, own) => ({
    args: own,
    env: {
      GIT_HANDOFF_ACCESS: access,
      GIT_HANDOFF_MAX_ROUNDS: maxRequests?.toString(),
      GIT_HANDOFF_BUDGET_USD: budgetUsd?.toString(),
    },
  }),
  readErrorLine(line, transcript) {
    const cost = COST_LINE.exec(line)?.[1];
    if (cost) transcript.usage = { inputTokens: 0, outputTokens: 0, costUsd: Number(cost) };
  },
};
