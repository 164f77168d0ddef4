// The safety checks on proposals and goals, in the form that removals.js describes.

const proposals = ['test/goals/proposals.test.ts', 'waits for a person'];
const limits = ['test/goals/proposals.test.ts', 'can reword only'];

export const GOALS = {
  'lib/ledger/proposing.ts': [
    [
      'goals: what an agent adds is proposed',
      'if (!isOwnPart) return asProposed',
      'if (!isOwnPart) return statement;\n  if (false) return asProposed',
      proposals,
    ],
    ['goals: only a person takes a proposal up', 'if (!isWithdrawal)', 'if (false)', proposals],
    ['goals: a worker cannot reword its task', 'if (isReworded &&', 'if (false &&', limits],
    ['goals: an agent cannot undo a stop', 'isUnderRun && task.block?.stopped', 'false', limits],
    [
      "goals: a worker's note cannot overrule the acceptance list",
      'if (isGoal(task) && !awaitsAcceptance(board, task))',
      'if (false)',
      ['test/goals/editing.test.ts', 'a worker cannot'],
    ],
  ],
};
