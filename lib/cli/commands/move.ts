import { move } from '../../actions/worktrees/move.js';
import { defineCommand } from '../command.js';
import { CONTEXT_FLAGS, contextFields } from '../context-flags.js';
import { HOLDER_FLAGS, holderOptions, REASON_FLAG, required, text, toggle } from '../flags.js';
import { offerOutcome, START_FLAGS, starterFrom } from '../start-flags.js';

export default defineCommand({
  group: 'Worktrees',
  summary: 'Continue a task on a branch of its own, in a worktree of its own',
  description:
    'It ends your run as interrupted, and leaves a handoff waiting there. A task that you could claim or resume needs neither first.',
  operands: ['[ID]'],
  flags: {
    branch: text('The branch, which is new unless --existing is given (required)'),
    existing: toggle('Take a branch that exists, and the worktree that has it checked out if there is one'),
    base: text('Where the branch starts (default HEAD)'),
    path: text('The new folder (default REPOSITORY-BRANCH, beside the main worktree)'),
    carry: toggle('Copy the uncommitted changes to the new worktree'),
    ...START_FLAGS,
    ...CONTEXT_FLAGS,
    ...REASON_FLAG,
    ...HOLDER_FLAGS,
  },
  reads: 'the ledger and the working files',
  writes: 'a branch, a worktree, and the ledger, first at the home remote if there is one',
  examples: [
    'git handoff move login --branch fix-login --carry',
    'git handoff move login --branch fix-login --to codex --next "Handle the empty returnTo" --start',
  ],
  async run({ flags, operands: [task] }, invocation) {
    const { existing, base, path, carry, to, reason } = flags;
    const branch = required('--branch', flags.branch);
    const { fields } = await contextFields(flags, invocation);
    const context = await invocation.connect();
    const request = { ...fields, ...holderOptions(flags), task, branch, existing, base, path, carry, to, reason };
    const data = await move(context, request, await starterFrom(flags, context, invocation));
    const copied = carry ? ', with a copy of the uncommitted changes' : '';
    const folder = data.worktree.path;
    return offerOutcome(data, `Moved '${data.task.id}' to branch ${branch} in ${folder}${copied}.`, folder);
  },
});
