import { init } from '../../upkeep/init.js';
import { initText } from '../../views/sharing-text.js';
import { defineCommand } from '../command.js';
import { atMostOne, oneOf, text, toggle, WRITE_FLAGS, writeOptions } from '../flags.js';

export default defineCommand({
  group: 'Store',
  summary: 'Create a store, join the one at a remote, or share this one',
  description:
    'Without --local it looks at the remotes first, and joins a store that it finds there. A store stays in this clone until --remote names its home.',
  flags: {
    remote: text('The remote that decides the order of the ledger'),
    local: toggle('Do not look at any remote'),
    reports: oneOf('How reports replicate (default plain)', ['plain', 'sealed', 'private']),
    expect: text('Join only the store with this id'),
    adopt: toggle("Join the remote's store, and reissue this clone's tasks there"),
    refound: toggle('Start a successor store from the present tasks'),
    name: text("A name for this machine's key (default: git's user name)"),
    ...WRITE_FLAGS,
  },
  reads: 'the remotes',
  writes: "the machine's key and the ledger; with a home remote, also git's config, the pre-push hook and that remote",
  examples: ['git handoff init', 'git handoff init --remote origin --reports sealed'],
  async run({ flags }, invocation) {
    const { remote, local, reports, expect, adopt, refound, name } = flags;
    atMostOne({ '--local': local, '--remote': remote });
    atMostOne({ '--local': local, '--adopt': adopt });
    atMostOne({ '--refound': refound, '--adopt': adopt });
    const data = await init(await invocation.connect(), {
      remote,
      local,
      reports,
      expect,
      adopt,
      refound,
      name,
      ...writeOptions(flags),
    });
    return { data, text: initText(data) };
  },
});
