import type { InitReply } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { init } from '../../upkeep/init.js';
import { firstRunText, policyQuestion } from '../../views/first-run-text.js';
import { initText } from '../../views/sharing-text.js';
import { lines, shortId } from '../../views/text.js';
import { ask, canAsk } from '../ask.js';
import { defineCommand, type Outcome } from '../command.js';
import { atMostOne, oneOf, text, toggle, WRITE_FLAGS, writeOptions } from '../flags.js';
import type { Output } from '../output.js';

export default defineCommand({
  group: 'Store',
  summary: 'Create a store, join the one at a remote, or share this one',
  description:
    'Without --local it looks at the remotes first, and joins a store that it finds there. A store stays in this clone until --remote names its home. At a terminal it shows the test command, agents and sandbox that it finds, and offers to commit a first policy to the target.',
  flags: {
    remote: text('The remote that decides the order of the ledger'),
    local: toggle('Do not look at any remote'),
    reports: oneOf('How reports replicate (default plain)', ['plain', 'sealed', 'private']),
    expect: text('Join only the store with this id'),
    adopt: toggle("Join the remote's store, and reissue this clone's tasks there"),
    refound: toggle('Start a successor store from the present tasks'),
    name: text("A name for this machine's key (default: git's user name)"),
    yes: toggle('Commit the first policy without asking, and push it if the store is shared'),
    ...WRITE_FLAGS,
  },
  reads: 'the remotes',
  writes:
    "the machine's key and the ledger; with a home remote, also git's config, the pre-push hook and that remote; after a yes, the target",
  examples: ['git handoff init', 'git handoff init --remote origin --reports sealed'],
  async run({ flags }, invocation) {
    const { remote, local, reports, expect, adopt, refound, name } = flags;
    atMostOne({ '--local': local, '--remote': remote });
    atMostOne({ '--local': local, '--adopt': adopt });
    atMostOne({ '--refound': refound, '--adopt': adopt });
    const context = await invocation.connect();
    const data = await init(context, {
      remote,
      local,
      reports,
      expect,
      adopt,
      refound,
      name,
      ...writeOptions(flags),
    });
    if (!data.trusted) return { data, text: initText(data) };
    const isGuided = flags.yes || canAsk(invocation.output, context);
    const outcome = isGuided
      ? await guide(context, data, invocation.output, flags.yes)
      : { data, text: initText(data) };
    await (await import('../../installation/first-run.js')).warnOfOtherBranches(context);
    return { ...outcome, next: 'git handoff plan "WHAT YOU WANT BY MORNING"' };
  },
});

/** Shows what a first night needs, and commits a first policy on a yes. */
async function guide(context: Context, reply: InitReply, output: Output, yes = false): Promise<Outcome> {
  const { commitPolicy, lookAround } = await import('../../installation/first-run.js');
  const firstRun = await lookAround(context);
  const { offer, target } = firstRun;
  const text = initText(reply, firstRunText(firstRun, reply));
  const data = { ...reply, firstRun, policyCommit: null };
  if (!offer) return { data, text };
  if (!output.json) output.line(`${output.styled(text)}\n`);
  if (!yes && !/^y(es)?$/i.test((await ask(policyQuestion(firstRun, reply))) ?? ''))
    return { data, text: "Nothing was committed. Run 'git handoff init' to be asked again." };
  const policyCommit = await commitPolicy(context, offer);
  const outcome = policyCommit
    ? `.handoffconfig is on ${target}, as ${shortId(policyCommit)}.`
    : `${target} has a policy already.`;
  return { data: { ...data, policyCommit }, text: lines(outcome) };
}
