import { defineCommand } from '../command.js';
import { toggle } from '../flags.js';
import { errorsPage } from '../manual/errors-page.js';
import { manPage, markdownReference } from '../manual/reference.js';

export default defineCommand({
  group: null,
  summary: 'Print the reference of every command; the build runs this',
  flags: { man: toggle('As a man page instead of Markdown'), errors: toggle('The page of error codes instead') },
  reads: 'nothing',
  writes: 'nothing',
  examples: ['git handoff reference > docs/commands.md'],
  async run({ flags }, { commands }) {
    const text = flags.errors ? errorsPage() : await (flags.man ? manPage(commands) : markdownReference(commands));
    return { data: { text }, text };
  },
});
