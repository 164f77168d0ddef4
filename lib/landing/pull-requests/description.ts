// What a pull request says: our part of its description, and our status. Pure, and the same on every machine.
import type { Status } from '../../forges/forge.js';
import { inertMessage, inertText, inertTitle } from '../../forges/inert-text.js';
import type { Board } from '../../model/board.js';
import { submitterOf } from '../../model/stage.js';
import type { EntryOf, Submission, Task } from '../../model/state.js';
import type { Change } from '../../project/change.js';
import {
  creditsOf,
  describeTask,
  messageOf,
  resultsIn,
  trailersOf,
  wholeResult,
} from '../../project/landed-message.js';
import { digestOf } from '../../signing/canonical.js';
import { isEvidence, toEvidenceView } from '../../views/entries.js';
import { commitMessageIn, isAnswerOnly, withoutAnswerLabel, withoutCommitMessage } from '../../views/last-words.js';
import { lines, oneLine, shortId } from '../../views/text.js';

export const STATUS_NAME = 'git-handoff';

/** GitHub takes 65,536 characters in a description, and the template and people add theirs. */
const MOST = { text: 12_000, item: 500, items: 15 };
const OUR_PART = /<!-- git-handoff:begin (\w+) -->\n([\s\S]*?)\n<!-- git-handoff:end -->/;

export interface Standing {
  /** Why it lacks an approval in this store, if it does. */
  holds: string[];
  /** The pull requests below it, by number. */
  below: number[];
  /** The issue of this repository that the task was imported from. */
  issue: number | null;
}

export function titleOf(board: Board, task: Task, change: Change): string {
  return inertTitle(oneLine(describeTask(board, task, change.commits).subject, 200));
}

/** For the commit that the host makes. Its own choice would repeat every commit's message, with whatever that closes. */
export function mergeMessageOf(board: Board, task: Task, change: Change): string {
  const { subject, body, footers } = describeTask(board, task, change.commits);
  const agent = submitterOf(task.submission as Submission).agent;
  const trailers = [...trailersOf(task.name, agent), ...creditsOf(change.commits)];
  const message = messageOf({ subject, body: inertText(body), footers: footers.map(inertFooter) }, trailers);
  return inertMessage(message.slice(message.indexOf('\n')).trim());
}

/** An address in a trailer credits someone, and must stay as it is. */
function inertFooter(footer: string): string {
  return /^[\w-]+-by: [^#]*$/i.test(footer) ? footer : inertText(footer);
}

export function descriptionOf(board: Board, task: Task, { holds, below, issue }: Standing): string {
  const submission = task.submission as Submission;
  const submitted = board.entry(submission.id) as EntryOf<'yield'>;
  const { decisions = [], risks = [] } = submitted.body.handoff.context;
  const evidence = board
    .effectiveHistory(task.uid)
    .filter(isEvidence)
    .filter(({ preconditions }) => preconditions.claim === submitted.preconditions.claim)
    .filter(({ body }) => body.after.content === submitted.body.handoff.fingerprint.content)
    .map(toEvidenceView)
    .map(({ label, outcome, sha256 }) => `${code(label)}: ${outcome} (report ${code(shortId(sha256))})`);
  const review = code(`git handoff review ${task.name}`);
  const paragraphs = [
    holds.length > 0 &&
      lines('**This is held for a review.** git-handoff does not merge it before it is approved with', `${review}:`),
    list(holds),
    below.length > 0 && `It is stacked on ${below.map((number) => `#${number}`).join(', ')}. Merge that first.`,
    section('Goal', prose(task.definition.body || task.definition.title)),
    section('Result', prose(wholeResult(resultsIn(board.effectiveHistory(task.uid))) ?? '')),
    section('Decisions', list(decisions)),
    section('Risks', list(risks)),
    section(`Evidence for ${submission.commit.slice(0, 12)}`, list([...new Set(evidence)]) || 'None was captured.'),
    inertText(`Task ${code(task.name)}, submitted by ${code(submitterOf(submission).agent)}.`),
    issue !== null && `Closes #${issue}`,
  ];
  return paragraphs.filter(Boolean).join('\n\n');
}

export function newBody(description: string, template: string): string {
  return [marked(description), template.trim()].filter(Boolean).join('\n\n');
}

/** The body with our part renewed, or added if `isFirst`. Undefined if a person has changed or removed our part. */
export function renewedBody(body: string, description: string, isFirst: boolean): string | undefined {
  const text = body.replaceAll('\r\n', '\n');
  const [whole, digest, content = ''] = OUR_PART.exec(text) ?? [];
  if (!whole) return isFirst ? `${text}\n\n${marked(description)}`.trimStart() : undefined;
  if (digest === markOf(description)) return body;
  return digest === markOf(content) ? text.replace(whole, () => marked(description)) : undefined;
}

/** Whether the title at the host is ours to renew. `titled` is the mark of the one that we last gave it. */
export function isOurTitle(atHost: string, title: string, titled: string | undefined): boolean {
  return atHost === title || markOf(atHost) === titled;
}

/** For a head that has passed the clean check. */
export function statusOf(holds: string[]): Status {
  if (holds.length === 0) return { name: STATUS_NAME, state: 'passed', summary: 'Passed in a clean checkout' };
  return { name: STATUS_NAME, state: 'pending', summary: inertTitle(oneLine(`Held: ${holds.join('; ')}`, 120)) };
}

export function withdrawnStatus({ state }: Task): Status {
  const why = state === 'abandoned' || state === 'blocked' ? state : 'being worked on again';
  return { name: STATUS_NAME, state: 'pending', summary: `Withdrawn: the task is ${why}` };
}

/** `reviewed` is the commit of the round before. */
export function replyOf({ commit, result }: Submission, reviewed: string | undefined): string {
  const deed =
    commit === reviewed || isAnswerOnly(result) ? 'has changed nothing' : `has pushed ${commit.slice(0, 12)}`;
  const words = withoutAnswerLabel(withoutCommitMessage(result ?? '')) || commitMessageIn(result ?? '');
  return [`A worker was given these comments, and ${deed}.`, words && prose(words)].filter(Boolean).join('\n\n');
}

function marked(description: string): string {
  return `<!-- git-handoff:begin ${markOf(description)} -->\n${description}\n<!-- git-handoff:end -->`;
}

/** A host may trim the ends of lines. */
export function markOf(text: string): string {
  return digestOf(text.replace(/\s+/g, ' ')).slice(0, 16);
}

function section(heading: string, text: string): string {
  return text && `## ${heading}\n\n${text}`;
}

function prose(text: string): string {
  return inertText(cut(text.trim(), MOST.text));
}

function list(items: string[]): string {
  return lines(...items.slice(-MOST.items).map((item) => inertText(`- ${oneLine(item, MOST.item)}`)));
}

function code(text: string): string {
  return `\`${oneLine(text, 200).replaceAll('`', "'")}\``;
}

function cut(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}
