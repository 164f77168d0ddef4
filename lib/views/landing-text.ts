// Submissions, reviews and landings, for the terminal.
import type {
  Approvals,
  FailedTests,
  Gate,
  LandReply,
  ReviewReply,
  ReviewRound,
  TaskView,
} from '../generated/types.js';
import { concernText, label } from './background.js';
import { commentText } from './comment-text.js';
import { table } from './table.js';
import { questionText } from './task-items.js';
import { describeStanding, evidenceRow, section } from './task-text.js';
import { lines, listOf, oneLine, plural, printable, quoted, shortId } from './text.js';

/** Under a run, the worker has nothing more to do, and may not land. */
export function submittedText(
  { id, stage, submission, block, pullRequest }: TaskView,
  { isUnderRun = false } = {},
): string {
  if (block?.human) return `'${id}' waits for a person's answer.`;
  if (!submission) return `Submitted '${id}'.`;
  const { commit, target, pushed, approvals } = submission;
  const submitted = `Submitted '${id}' as commit ${shortId(commit)}, to land on ${target}.`;
  if (isUnderRun) return `${submitted}\nThe run takes it from here. Change nothing more, and end your reply.`;
  return lines(
    submitted,
    stage === 'review' &&
      `It waits for ${approvals.person ? "a person's " : ''}review, since ${oneLine(approvals.reasons.join(', and '))}.`,
    stage === 'review' && `Someone else reviews it with: git handoff review ${id}`,
    pullRequest && `Its pull request is ${pullRequest.url}\nTo follow it until it is merged: git handoff land`,
    pushed &&
      !pullRequest &&
      `Open a pull request from '${pushed}'. Once it is merged, 'git handoff land' finishes the task.`,
    stage === 'queued' && !pushed && 'To land it: git handoff land',
  );
}

export function approvalsText({ needed, by, person }: Approvals): string {
  if (needed === 0) return by.length === 0 ? 'none needed' : `none needed, but given by ${listOf(by.map(label))}`;
  if (by.length > 0) return `${by.length} of ${needed}, by ${listOf(by.map(label))}`;
  return `0 of ${needed}${person ? ', and only a person can approve' : ''}`;
}

/** What a submission at the stage `review` waits for, and why. */
export function awaitedText({ reasons, person }: Pick<Gate, 'reasons' | 'person'>): string {
  const awaited = `it waits for ${person ? "a person's" : 'an'} approval`;
  return reasons.length > 0 ? `${awaited}: ${reasons.join('; ')}` : awaited;
}

function failedTestsText({ reason, output, report }: FailedTests): string {
  return lines(
    `  ${oneLine(reason)}`,
    output && quoted(output, '  '),
    `  For all of it: git handoff cat ${shortId(report)}`,
  );
}

/** All of a review but its diffs. */
export function reviewText(review: ReviewReply, now: Date): string {
  const { task, base, approvals, context, previous } = review;
  const { commit = '', agent = '', target = '', result = null } = task.submission ?? {};
  const list = (heading: string, texts: (string | null | undefined)[] = []): string | undefined =>
    section(
      heading,
      texts
        .filter((text): text is string => Boolean(text))
        .map((text) => quoted(text, '  '))
        .join('\n'),
    );
  const facts = [
    ['State', describeStanding(task, now)],
    ['Commit', `${shortId(base)}..${shortId(commit)}, by ${label(agent)}, for ${oneLine(target)}`],
    ['Approvals', approvalsText(approvals)],
    ...approvals.reasons.map((reason) => ['Because', oneLine(reason)]),
    ...(review.builtOn.length > 0
      ? [['Built on', `${listOf(review.builtOn)}, whose changes are not shown and land only by themselves`]]
      : []),
  ];
  return lines(
    `${task.id}: ${oneLine(task.title)}`,
    review.failedTests &&
      section("It fails the target's own tests, which it changes", failedTestsText(review.failedTests)),
    review.failedTests && '',
    table(facts, '  '),
    section('Concerns', review.concerns.map((concern) => `  ${concernText(concern)}`).join('\n')),
    list('Asked for', [task.body, context.goal === task.title ? null : context.goal]),
    section('Notes', review.notes.map(saidText).join('\n')),
    list('Result', [result]),
    list('Constraints', context.constraints),
    list('Decisions', context.decisions),
    list('Risks', context.risks),
    section('Advice', review.advice.map(saidText).join('\n')),
    section('Questions', review.questions.map(questionText).join('\n')),
    section('Evidence', table(evidenceRows(review), '  ') || '  None was captured.'),
    previous && section(`The round before, commit ${shortId(previous.commit)}`, roundText(previous)),
  );
}

function saidText({ agent, text }: { agent: string; text: string }): string {
  return `  ${label(agent)}:\n${quoted(text, '  ')}`;
}

/** Marks each run that a later run of the same command replaces, so that an early failure does not read as the verdict. */
function evidenceRows({ evidence }: ReviewReply): string[][] {
  return evidence.map((each, index) => {
    const isReplaced = evidence.slice(index + 1).some(({ kind, label }) => kind === each.kind && label === each.label);
    return [...evidenceRow(each), isReplaced && each.kind !== 'file' ? '(an earlier run)' : ''];
  });
}

function roundText({ why, reason, comments, diff }: ReviewRound): string {
  const endings = {
    rejected: 'It was rejected:',
    conflict: 'It could not be merged:',
    failed: 'It failed once it was merged:',
    outdated: 'It was out of date:',
  };
  return lines(
    why && `  ${endings[why]}`,
    reason && quoted(reason, '  '),
    ...comments.map(commentText),
    diff === null
      ? '  This clone does not have its commit.'
      : diff === ''
        ? '  Nothing has changed since.'
        : '  What has changed since comes first below.',
  );
}

/** The diffs of a review, with their headings. With `coloured`, each escape code in them is git's own. */
export function diffsText({ task, previous, diff }: ReviewReply, coloured: boolean): string {
  const safe = (text: string): string =>
    (coloured ? text.split('\x1b').map(printable).join('\x1b') : printable(text)).trimEnd();
  const verdict = `git handoff review ${task.id} --expect ${shortId(task.submission?.commit ?? '')}`;
  return lines(
    previous?.diff ? `\nSince the round before\n${safe(previous.diff)}` : null,
    `\n${previous?.diff ? 'The whole change' : 'The change'}\n${safe(diff) || '  It changes no file.'}`,
    ['review', 'queued', 'pull-request'].includes(task.stage ?? '') &&
      `\nTo approve it:    ${verdict} --approve\nTo send it back:  ${verdict} --reject TEXT`,
  );
}

export function landText({ target, landed, returned, heldBack, flaky, rounds, stopped }: LandReply): string {
  const sentBack = returned.map(({ task, detail, output, report }) =>
    lines(
      `  ${task}: ${oneLine(detail)}`,
      output ? lines(quoted(output, '    '), report && `    For all of it: git handoff cat ${shortId(report)}`) : null,
    ),
  );
  return lines(
    section(
      `Landed on ${target}`,
      table(
        landed.map(({ task, commit }) => [shortId(commit), task]),
        '  ',
      ),
    ),
    section('Sent back', sentBack.join('\n')),
    section('Still waiting', heldBack.map(({ task, detail }) => `  ${task}: ${oneLine(detail)}`).join('\n')),
    section(
      'Flaky: failed, and then passed on the same files',
      table(
        flaky.map(({ task, command, reports }) => [task, oneLine(command), reports.map(shortId).join(' then ')]),
        '  ',
      ),
    ),
    `\n${landed.length} landed and ${returned.length} sent back${rounds > 0 ? `, in ${plural(rounds, 'round')} of checks` : ''}.`,
    stopped && `error: ${stopped.message}`,
    ...(stopped?.hint?.split('\n') ?? []).map((line) => `hint: ${line}`),
  ).trimStart();
}
