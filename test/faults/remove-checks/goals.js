// The safety checks on proposals and goals, in the form that removals.js describes.

const proposals = ['test/goals/proposals.test.ts', 'waits for a person'];

export const GOALS = {
  'lib/ledger/proposing.ts': [
    [
      'goals: what an agent adds is proposed',
      'if (!isPart) return asProposed',
      'if (!isPart) return statement;\n  if (false) return asProposed',
      proposals,
    ],
    ['goals: only a person takes a proposal up', 'if (!isWithdrawal)', 'if (false)', proposals],
    [
      "goals: a worker's note cannot overrule the acceptance list",
      'if (isGoal(task) && !awaitsAcceptance(board, task))',
      'if (false)',
      ['test/goals/editing.test.ts', 'a worker cannot'],
    ],
  ],
};
