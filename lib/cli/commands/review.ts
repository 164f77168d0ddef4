import { readProposal } from '../../actions/tasks/proposal.js';
import { HandoffError, invalid } from '../../errors.js';
import type { LineComment } from '../../generated/types.js';
import { rememberRead } from '../../landing/last-read.js';
import { review, reviewQueue } from '../../landing/review.js';
import { approve, reject } from '../../landing/verdict.js';
import { withdrawPullRequests } from '../../landing/withdraw.js';
import { parseLineComment } from '../../model/line-comments.js';
import { acceptedText, proposalChoices, proposalText } from '../../views/goal-text.js';
import { approvalsText, diffsText, reviewText } from '../../views/landing-text.js';
import { reviewLines } from '../../views/status-text.js';
import { lines, listOf, oneLine, shortId } from '../../views/text.js';
import { defineCommand, type Outcome } from '../command.js';
import { atMostOne, repeatable, required, text, toggle, WRITE_FLAGS, writeOptions } from '../flags.js';
import type { Invocation } from '../invocation.js';
import { coloursDiffs, page } from '../pager.js';
import { taskOutcome } from '../task-outcome.js';

export default defineCommand({
  group: 'Landing',
  summary: 'List what awaits review, read a submission or a proposal, or give a verdict',
  description:
    "With an ID it shows the goal, decisions, risks, evidence and diff, and in a later round what has changed since the last. A verdict is signed, and holds for that one submission. Nobody can give one on their own work. Only a person can approve a change to the policy or to a protected path: an agent's approval of one is stored as advice. For a proposed task or a plan it shows all that is proposed: --approve accepts it and --reject abandons it, and only a person can do either. Approving a goal whose tasks have ended takes it as it is.",
  operands: ['[ID]'],
  flags: {
    approve: toggle('Approve it'),
    comment: repeatable('With --reject: FILE:LINE:TEXT, a comment on one line. With --approve: something to say'),
    reject: text('Send it back, for this reason'),
    expect: text('Refuse the verdict unless the submission is still this commit, or the proposal this version'),
    ...WRITE_FLAGS,
  },
  reads: 'the ledger and the submitted commits, after fetching them',
  writes: 'a private note of what you were shown; with a verdict, the ledger, first at the home remote if there is one',
  examples: [
    'git handoff review',
    'git handoff review login',
    'git handoff review login --approve',
    'git handoff review login --reject "Add a test for guests"',
    'git handoff review login --reject "Nearly" --comment "src/auth.ts:42:This is null for a guest"',
  ],
  async run({ flags, operands: [task] }, invocation) {
    atMostOne({ '--approve': flags.approve, '--reject': flags.reject });
    if (!flags.approve && flags.reject === undefined) {
      if (flags.comment !== undefined) throw invalid('usage', '--comment needs --approve or --reject');
      if (flags.expect !== undefined) throw invalid('usage', '--expect needs --approve or --reject');
      return task === undefined ? listQueue(invocation, flags.offline) : show(invocation, task, flags.offline);
    }
    const request = { task: required('ID', task), expect: flags.expect, ...writeOptions(flags) };
    const context = await invocation.connect();
    if (flags.reject !== undefined) {
      const reply = await reject(context, {
        ...request,
        text: flags.reject,
        comments: flags.comment?.map(lineComment),
      });
      await withdrawPullRequests(context, [reply.task.id]);
      if (reply.task.state === 'abandoned') return taskOutcome(reply, `Dropped '${reply.task.id}'.`);
      return taskOutcome(reply, `Sent '${reply.task.id}' back. Its next worker reads why in the brief.`);
    }
    const reply = await approve(context, { ...request, text: flags.comment?.join('\n\n') });
    const { id, stage, submission } = reply.task;
    if (!submission) return taskOutcome(reply, acceptedText(reply.task));
    if (context.isAgent && submission?.approvals.person)
      return taskOutcome(
        reply,
        `Recorded as advice: only a person can approve '${id}', and you are taken for an agent.`,
      );
    const before = reply.task.after.filter(({ state }) => state !== 'done' && state !== 'abandoned');
    // Only a run starts the goal's other tasks, and has the goal checked.
    const toLand = reply.task.goal
      ? 'To land it, and go on with its goal: git handoff run'
      : 'To land it: git handoff land';
    const next = before.length > 0 ? `It lands after ${listOf(before.map((each) => each.id))}.` : toLand;
    return taskOutcome(
      reply,
      `Approved '${id}' at commit ${shortId(submission?.commit ?? '')}. Approvals: ${submission && approvalsText(submission.approvals)}.`,
      stage === 'queued' && next,
    );
  },
});

function lineComment(words: string): LineComment {
  const comment = parseLineComment(words);
  if (comment) return comment;
  throw invalid(
    'usage',
    `--comment needs --approve, unless it is FILE:LINE:TEXT, which '${oneLine(words, 60)}' is not`,
    {
      hint: 'put what is about no one line in the text of --reject',
    },
  );
}

async function listQueue(invocation: Invocation, offline: boolean | undefined): Promise<Outcome> {
  const data = await invocation.perform('review queue', reviewQueue, { offline });
  return { data, text: reviewLines(data.tasks, new Date(), invocation.output.columns, '') || 'Nothing awaits review.' };
}

async function show(invocation: Invocation, task: string, offline: boolean | undefined): Promise<Outcome> {
  const { output, env, cwd } = invocation;
  const performer = await invocation.performer();
  const paged = output.isTerminal && !output.json && !invocation.broker;
  const colour = paged && (await coloursDiffs(performer.direct().repository.git, env));
  const data = await performer.perform('review', review, { task, offline, colour }).catch(async (error: unknown) => {
    const mayBeProposal = error instanceof HandoffError && error.code === 'not-submitted' && !invocation.broker;
    return (mayBeProposal && (await readProposal(performer.direct(), { task }))) || Promise.reject(error);
  });
  if ('proposal' in data) return { data, text: lines(proposalText(data, new Date()), proposalChoices(data)) };
  if (!invocation.broker) rememberRead(performer.direct(), data);
  const facts = reviewText(data, new Date());
  const diffs = diffsText(data, colour);
  if (!paged) return { data, text: `${facts}\n${diffs}` };
  await page(`${output.styled(facts)}\n${diffs}`, cwd, env);
  return { data, text: '' };
}
