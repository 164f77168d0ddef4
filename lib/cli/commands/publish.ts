import { publish } from '../../sharing/publish.js';
import { lines, plural, shortId } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { atMostOne, text, toggle } from '../flags.js';

export default defineCommand({
  group: 'Review',
  summary: "Write the board, each task's page and the plain reports to a branch",
  description: 'It never overwrites a branch that it did not make, or one that is checked out.',
  flags: {
    branch: text("The branch (default 'handoff-board')"),
    push: toggle('Also push the branch to the home remote'),
    follow: toggle('Publish and push now, and after each sync'),
    unfollow: toggle('Stop publishing after each sync'),
  },
  reads: 'the ledger and the plain reports',
  writes: 'the branch, here and with --push at the home remote; the setting handoff.publish',
  examples: ['git handoff publish', 'git handoff publish --branch board --follow'],
  async run({ flags: { branch, push, follow, unfollow } }, invocation) {
    for (const other of [{ '--follow': follow }, { '--push': push }]) atMostOne({ ...other, '--unfollow': unfollow });
    const data = await publish(await invocation.connect(), {
      branch,
      push,
      follow: unfollow ? false : follow || undefined,
    });
    if (data.commit === null) return { data, text: 'A sync no longer publishes the board.' };
    const where = `branch '${data.branch}'${data.pushedTo ? ` here and at '${data.pushedTo}'` : ''}`;
    return {
      data,
      text: lines(
        data.changed
          ? `Published ${plural(data.tasks, 'task')} and ${plural(data.reports, 'report')} to ${where} (${shortId(data.commit)}).`
          : `Nothing new for ${where}.`,
        data.restarted && 'The branch starts afresh, as its history held something that may no longer be published.',
        data.changed && !data.pushedTo && "It is only in this clone: '--push' also sends it to the home remote.",
        data.follows && 'Each sync publishes it again.',
      ),
    };
  },
});
