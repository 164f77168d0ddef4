import { obstaclesTo } from '../../agents/setup/obstacles.js';
import { requireAgent, setup } from '../../agents/setup/setup.js';
import type { SetupReply } from '../../generated/types.js';
import { requireWorktree } from '../../git/repository.js';
import { findSnapshot } from '../../ledger/snapshot.js';
import { lines } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { toggle } from '../flags.js';

export default defineCommand({
  group: 'Agents',
  summary: 'Install the hooks, the skill and the MCP server for claude, codex or pi',
  description:
    'It merges into the settings that are there, and is safe to repeat. If it cannot parse one of the files, it changes none.',
  operands: ['AGENT'],
  flags: {
    user: toggle('Set up for all your projects, and not in this one'),
    remove: toggle('Take out what setup put in'),
    'dry-run': toggle('Only show what would change'),
  },
  reads: "the agent's settings",
  writes: "the agent's settings, in this worktree or with --user in your home folder",
  examples: ['git handoff setup claude', 'git handoff setup codex --user --dry-run', 'git handoff setup pi --remove'],
  async run({ flags: { user, remove, 'dry-run': dryRun }, operands: [name] }, invocation) {
    const agent = requireAgent(name);
    const context = user ? undefined : await invocation.connect();
    const root = context ? requireWorktree(context.repository) : null;
    const lacksStore = context && !remove && !(await findSnapshot(context));
    const scope = { root, env: invocation.env };
    const data = setup(scope, { agent: agent.name, remove, dryRun });
    for (const { problem, remedy } of remove ? [] : await obstaclesTo(scope, agent))
      invocation.output.warn(`${problem}; ${remedy}`);
    if (lacksStore) data.steps.unshift("Run 'git handoff init': the hooks are silent until there is a store.");
    return { data, text: setupText(data, remove === true) };
  },
});

function setupText({ agent, dryRun, changes, steps }: SetupReply, remove: boolean): string {
  const changed = changes.filter(({ action }) => action !== 'keep');
  const headline = remove ? `There is no set-up for ${agent} to remove.` : `The set-up for ${agent} is current.`;
  const rows = changed.flatMap(({ action, path, what, entry }) => [
    `  ${action}  ${path} (${what})`,
    ...(dryRun && entry ? entry.split('\n').map((line) => `          ${line}`) : []),
  ]);
  return lines(
    changed.length === 0 ? headline : dryRun ? 'This would change:' : 'Changed:',
    ...rows,
    steps.length > 0 && '\nNext:',
    ...steps.map((step) => `  - ${step}`),
  );
}
