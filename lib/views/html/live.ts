// The live board. Each part that the script may replace is an element with an id, and is left alone while its markup
// stays the same, so nothing that is being read or typed moves.
import { DIFF_STYLE } from '../../generated/diff-style.js';
import { PAGE_ASSETS } from '../../generated/page-assets.js';
import type { FleetMember, ReviewReply } from '../../generated/types.js';
import type { Board } from '../../model/board.js';
import { summarize } from '../../model/indexes.js';
import { stageOf, submittedTasks, submitterOf } from '../../model/stage.js';
import type { Submission, Task } from '../../model/state.js';
import { concernText } from '../background.js';
import { approvalsText } from '../landing-text.js';
import { countsLine, first, overviewOf } from '../overview.js';
import { rejectionNotice } from '../pages/board-page.js';
import { type Blocks, facts, type Inline, type Links, linked, part, tableOf, utc } from '../pages/document.js';
import { standingOf } from '../pages/task-page.js';
import { oneLine, relativeTime, shortId } from '../text.js';
import { changeHtml } from './change.js';
import { documentHtml } from './document.js';
import { escapeHtml, inlineHtml, toHtml } from './markup.js';

export const LIVE_LINKS: Links = {
  board: '#board',
  task: (uid) => `#task-${uid}`,
  report: (sha256) => `#report-${sha256}`,
};

const SHOWN = { decisions: 50, rows: 200, finished: 5 };

export function livePage(agent: string, overview: string): string {
  const { 'board.css': style, 'live.css': more, 'live.js': script } = PAGE_ASSETS;
  const body = `<nav aria-label="Views"><a href="#board">Board</a><a href="#plan">Plan</a><a href="#search">Search</a><span role="status" id="link">Acting as ${escapeHtml(agent)}</span></nav>
<main><article id="sheet" tabindex="-1" hidden></article><div id="home">${overview}
<section id="plan"><h2>Plan</h2><div id="drawing"></div></section>
<section id="search"><h2>Search</h2><form role="search"><label class="wide">Every task, with its notes, decisions and results <input name="text" type="search" placeholder="Press / to search" autocomplete="off"></label></form><div id="found"></div></section>
</div></main>`;
  return documentHtml({ style: DIFF_STYLE + style + more, script, body, isLive: true });
}

/** What needs a person, then who works on what, then the merge queue. */
export function overviewHtml(board: Board, fleet: FleetMember[], now: Date): string {
  const questions = [...board.queue('blocked')].filter(({ block }) => block?.human);
  const submitted = submittedTasks(board);
  const reviews = submitted.filter((task) => stageOf(task) === 'review');
  const needed = questions.length + reviews.length;
  const decisions = [
    ...board.tasks(first(questions, SHOWN.decisions).map(({ uid }) => uid)).map((task) => questionHtml(board, task)),
    ...first(reviews, SHOWN.decisions).map(submissionHtml),
  ];
  const running = first(fleet, SHOWN.rows).map(({ task, agent, machine, worktree, branch, lastActive, expired }) => [
    titleOf(board.requireTask(board.uidNamed(task) as string)),
    agent,
    machine,
    worktree ?? branch,
    [relativeTime(lastActive, now), expired && [' ', { badge: 'expired', tone: 'bad' }]],
  ]);
  const finished = board.tasks(overviewOf(board, SHOWN.finished).finished.tasks.map(({ uid }) => uid));
  const queue = [
    ...first(
      submitted.filter((task) => !reviews.includes(task)),
      SHOWN.rows,
    ),
    ...finished,
  ];
  const block = (id: string, blocks: Blocks): string => `<div id="${id}">${toHtml(blocks)}</div>`;
  const more = needed > decisions.length && `And ${needed - decisions.length} more, which appear as these are settled.`;
  return `<div id="overview" data-needed="${needed}">
${block('heading', [{ heading: 'Needs you', level: 1 }, rejectionNotice(board), needed === 0 && { paragraph: 'Nothing waits for a person.' }])}
${decisions.join('')}
${block('running', [more && { paragraph: more }, ...part('Running', [tableOf(['Task', 'Agent', 'Machine', 'Where', 'Last active'], running) ?? { paragraph: 'Nobody holds a task.' }])])}
${block('queue', [
  ...part('Landing queue', [
    tableOf(
      ['Task', 'State'],
      queue.map((task) => [titleOf(task), standingOf(summarize(task))]),
    ) ?? { paragraph: 'Nothing is queued.' },
    { paragraph: countsLine(board.store) || 'No tasks yet.' },
  ]),
])}</div>`;
}

function titleOf({ uid, name, definition }: Task): Inline {
  return [linked({ code: name }, LIVE_LINKS.task(uid)), ' ', oneLine(definition.title, 200)];
}

function questionHtml(board: Board, task: Task): string {
  const { author, time } = board.entry(task.ownership) ?? {};
  const question = task.block?.reason ?? '';
  const asked: Blocks = [{ paragraph: [author?.agent, time && ` asked, at ${utc(time)} UTC:`] }, { quote: question }];
  const form = formHtml(task, task.ownership, 'Your answer', '<button name="action" value="answer">Answer</button>');
  return decisionHtml(task, task.ownership, 'blocked', toHtml(asked) + form);
}

/** A submission that waits for review. The page loads the review separately, because making its diff takes a merge. */
function submissionHtml(task: Task): string {
  const submission = task.submission as Submission;
  const waiting = `<p>${escapeHtml(submitterOf(submission).agent)} submitted it. Loading the change…</p>`;
  const source = `review/${task.uid}?approvals=${submission.approvals.length}`;
  return decisionHtml(
    task,
    submission.gate.hold ?? submission.id,
    'waiting',
    `<div data-load="${source}">${waiting}</div>`,
  );
}

function decisionHtml(task: Task, version: string, tone: string, content: string): string {
  return `<section class="decision ${tone}" id="decide-${task.uid}" data-version="${version}"><h3>${inlineHtml(titleOf(task))}</h3>${content}</section>`;
}

/** `seen` is the envelope that the reply is to. The server refuses the reply if the task has moved on from it. */
function formHtml({ name }: Pick<Task, 'name'>, seen: string, label: string, buttons: string): string {
  return `<form class="reply"><input type="hidden" name="task" value="${escapeHtml(name)}"><input type="hidden" name="seen" value="${seen}">
<label>${label} <textarea name="text" rows="2" dir="auto"></textarea></label>${buttons}<output role="alert"></output></form>`;
}

export function reviewHtml(review: ReviewReply): string {
  const { task, base, approvals, context, previous, evidence, questions, concerns, builtOn, diff } = review;
  const { id = '', commit = '', agent = '', result = null } = task.submission ?? {};
  const list = (name: string, items: Inline[] = []): Blocks =>
    items.length > 0 ? [{ paragraph: { strong: name } }, { items }] : [];
  const runs = evidence.map(({ label, outcome, passed, sha256 }) => [
    { code: oneLine(label, 200) },
    { badge: outcome, tone: passed ? 'good' : 'bad' },
    linked({ code: shortId(sha256) }, LIVE_LINKS.report?.(sha256)),
  ]);
  const { failedTests, advice, hold } = review;
  const blocks: Blocks = [
    failedTests && {
      paragraph: [
        { badge: "fails the target's tests", tone: 'bad' },
        ` ${failedTests.reason} `,
        linked({ code: shortId(failedTests.report) }, LIVE_LINKS.report?.(failedTests.report)),
      ],
    },
    failedTests?.output && { verbatim: failedTests.output, language: 'text' },
    facts([
      ['Commit', [{ code: `${shortId(base)}..${shortId(commit)}` }, ' by ', agent]],
      ['Approvals', [approvalsText(approvals), ...approvals.reasons].join('; ')],
      ['Built on', builtOn.join(', ')],
    ]),
    ...list(
      'Concerns',
      concerns.map((concern) => [{ badge: 'mind', tone: 'bad' }, ' ', concernText(concern)]),
    ),
    task.body && { quote: task.body },
    ...list('Result', result ? [result] : []),
    ...list('Decisions', context.decisions),
    ...list('Risks', context.risks),
    ...list(
      'Advice',
      advice.map((each) => [each.agent, ': ', each.text]),
    ),
    ...list(
      'Questions',
      questions.map(({ question, answer }) => [question, ' → ', answer ?? 'no answer']),
    ),
    ...list('The round before came back', previous?.reason ? [previous.reason] : []),
    tableOf(['Check', 'Result', 'Report'], runs) ?? { paragraph: 'No evidence was captured.' },
  ];
  const buttons =
    '<button name="action" value="approve">Approve</button><button name="action" value="reject">Send back</button>';
  return [
    toHtml(blocks),
    previous?.diff ? changeHtml('Since the round before', previous.diff, task.id) : '',
    changeHtml('The whole change', diff, task.id),
    formHtml({ name: task.id }, hold ?? id, 'Comment, or why it goes back', buttons),
  ].join('');
}
