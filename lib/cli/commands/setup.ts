import { AGENT_NAMES } from '../../agents/registry.js';
import { listChoices, requireAgent } from '../../agents/setup/choices.js';
import { obstaclesTo } from '../../agents/setup/obstacles.js';
import { setup } from '../../agents/setup/setup.js';
import { invalid } from '../../errors.js';
import type { SetupChoice, SetupReply } from '../../generated/types.js';
import { worktreesAround } from '../../git/on-disk.js';
import { requireWorktree } from '../../git/repository.js';
import { findSnapshot } from '../../ledger/snapshot.js';
import { table } from '../../views/table.js';
import { lines } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { toggle } from '../flags.js';

export default defineCommand({
  group: 'Agents',
  summary: 'Install the hooks, the skill and the MCP server for a coding agent',
  description: `AGENT is one of: ${AGENT_NAMES.join(', ')}. Without it, this lists those that it finds. It merges into the settings that are there, and is safe to repeat. If it cannot parse one of the files, it changes none.`,
  operands: ['[AGENT]'],
  flags: {
    user: toggle('Set up for all your projects, and not in this one'),
    local: toggle('Set up for you alone, in every worktree here, and change no file that git tracks'),
    remove: toggle('Take out what setup put in'),
    'dry-run': toggle('Only show what would change'),
  },
  reads: "the agent's settings",
  writes: "the agent's settings, in this worktree or with --user in your home folder",
  examples: [
    'git handoff setup',
    'git handoff setup claude',
    'git handoff setup gemini --local',
    'git handoff setup codex --user --dry-run',
    'git handoff setup pi --remove',
  ],
  async run({ flags: { user, local, remove, 'dry-run': dryRun }, operands: [name] }, invocation) {
    const { cwd, env } = invocation;
    if (name === undefined) {
      if (remove)
        throw invalid('usage', '--remove needs an AGENT', { hint: "'git handoff uninstall' removes them all" });
      const [worktree] = user ? [] : worktreesAround(cwd);
      const agents = listChoices({ root: worktree?.root ?? null, env });
      return { data: { agents }, text: choicesText(agents, user ? ' --user' : local ? ' --local' : '') };
    }
    const agent = requireAgent(name);
    const context = user ? undefined : await invocation.connect();
    const root = context ? requireWorktree(context.repository) : null;
    const lacksStore = context && !remove && !(await findSnapshot(context));
    const scope = { root, env, local };
    const data = setup(scope, { agent: agent.name, remove, local, dryRun });
    for (const { problem, remedy } of remove ? [] : await obstaclesTo(scope, agent))
      invocation.output.warn(`${problem}; ${remedy}`);
    if (lacksStore) data.steps.unshift("Run 'git handoff init': the hooks are silent until there is a store.");
    return { data, text: setupText(data, remove === true) };
  },
});

function choicesText(agents: SetupChoice[], flag: string): string {
  const found = agents.filter(({ found, setUp }) => found || setUp);
  const others = agents.filter((agent) => !found.includes(agent)).map(({ name }) => name);
  const rows = found.map(({ name, title, setUp }) => [
    title,
    setUp ? 'is set up' : `run: git handoff setup ${name}${flag}`,
  ]);
  return lines(
    found.length > 0 ? table(rows) : 'No coding agent was found on PATH.',
    others.length > 0 && `'git handoff setup AGENT' also knows: ${others.join(', ')}.`,
  );
}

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
