import { uninstall } from '../../installation/uninstall.js';
import { lines } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { toggle } from '../flags.js';

export default defineCommand({
  group: 'Store',
  summary: 'Take the hooks and settings of git-handoff out of this repository',
  description:
    "It covers every worktree, but leaves a set-up that is committed in another one to its branch. The home remote and this machine's key are never touched.",
  flags: { purge: toggle("Also delete this clone's tasks, reports and private state, for good") },
  reads: 'the hooks and the config',
  writes: "the hooks, the config and the agents' project settings; with --purge, the store's refs and private folder",
  examples: ['git handoff uninstall', 'git handoff uninstall --purge'],
  async run({ flags }, invocation) {
    const data = await uninstall(await invocation.connect(), { purge: flags.purge });
    return {
      data,
      text: lines(
        data.changes.length > 0 ? 'Uninstalled:' : 'Nothing was installed here.',
        ...data.changes.map((change) => `  ${change}`),
        !data.purged && "Any tasks, reports and private state are kept; '--purge' deletes them.",
      ),
    };
  },
});
