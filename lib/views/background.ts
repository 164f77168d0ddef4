// The part of a brief that tells of the task's past. Every claim and every resume prints it.
import type { CommandLine, Concern, Question, ReturnCause, TaskState } from '../generated/types.js';
import { commandText, shellLine } from '../model/command-line.js';
import type { BriefItem } from './budget.js';
import { lines, oneLine, quoted, shortId } from './text.js';

export interface SentBack {
  why: ReturnCause | 'reopened';
  by: string;
  reason: string | null;
  /** The run that failed, with the end of its output if this clone can read it. */
  run: { sha256: string; text: string | null } | null;
}

export interface EarlierWork {
  agent: string;
  /** The name of its key. Null for this machine. */
  machine: string | null;
  isHere: boolean;
  /** Its worktree, if that is another of this clone's. */
  path: string | null;
  branch: string | null;
  commit: string | null;
  /** A submitted commit was carried, so every clone can have it. */
  submitted: boolean;
}

export interface Prerequisite {
  id: string;
  title: string;
  state: TaskState;
  landed: boolean;
  /** Its result, or why it was abandoned. */
  text: string | null;
  commit: string | null;
  branch: string | null;
  /** The caller's HEAD does not have that commit. */
  isMissing: boolean;
}

export interface Background {
  questions: Question[];
  sentBack: SentBack | null;
  earlierWork: EarlierWork[];
  prerequisites: Prerequisite[];
  concerns: Concern[];
  /** The project's required commands and the task's own. */
  commands: CommandLine[];
  /** What the project runs to prepare a new worktree. */
  setup: CommandLine[];
  /** The project has a policy, so work ends with `submit`. */
  mustSubmit: boolean;
}

const CAUSES: Record<SentBack['why'], string> = {
  rejected: 'Rejected in review',
  conflict: 'It could not be merged',
  failed: 'It failed once it was merged',
  outdated: 'It is out of date',
  reopened: 'Reopened',
};

/** An item is shown whole or not at all, so a long text is cut to a size that leaves room for the rest. */
const TEXT_BYTES = 1500;

export function backgroundItems({
  sentBack,
  questions,
  earlierWork,
  prerequisites,
  concerns,
  setup,
}: Background): BriefItem[] {
  const item = (heading: string, rank: number, text: string): BriefItem => ({ heading, rank, text });
  const why = 'Why it came back';
  return [
    ...(sentBack ? [item(why, 1, sentBackText(sentBack))] : []),
    ...(sentBack?.run?.text ? [item(why, 3, quoted(sentBack.run.text, '  '))] : []),
    ...questions
      .toReversed()
      .map((question, index) => item('Questions, latest first', index === 0 ? 1 : 3, questionText(question))),
    ...concerns.map((concern) => item('Concerns', 2, `  ${concernText(concern)}`)),
    ...earlierWork.map((each) => item('Earlier work', 2, earlierWorkText(each))),
    ...prerequisites.map((each) => item('Prerequisites', each.isMissing ? 2 : 4, prerequisiteText(each))),
    ...setup.map((command) => item('A new worktree is set up with', 3, excerpt(commandText(command)))),
  ];
}

/** `answer` and `review --reject` also leave their text as a note, which the brief need not show a second time. */
export function isShownAlready(note: string, { sentBack, questions }: Background): boolean {
  const texts = [sentBack?.reason, ...questions.map(({ answer }) => answer)];
  return texts.some((text) => text && note.endsWith(`: ${text}`) && !isCut(text));
}

export function questionText({ question, askedBy, answer, answeredBy }: Question): string {
  return lines(
    `  ${label(askedBy)} asked:`,
    excerpt(question),
    answer === null
      ? '  Nobody has answered.'
      : `  ${label(answeredBy ?? '')} ${answer ? 'answered:' : 'reopened it, and gave no answer.'}`,
    answer ? excerpt(answer) : null,
  );
}

export function concernText({ agent, text }: Concern): string {
  return `${label(agent)} ${oneLine(text, 400)}.`;
}

/** Quotes the start of a text. The limit counts bytes, with the quoting, as the budget does. */
export function excerpt(text: string, bytes: number = TEXT_BYTES): string {
  const whole = quoted(text.slice(0, bytes).toWellFormed(), '  ');
  if (!isCut(text, bytes)) return whole;
  const { read } = new TextEncoder().encodeInto(whole, new Uint8Array(bytes));
  return `${whole.slice(0, read).trimEnd()}…`;
}

export function isCut(text: string, bytes: number = TEXT_BYTES): boolean {
  return text.length > bytes || Buffer.byteLength(quoted(text, '  ')) > bytes;
}

export function label(name: string): string {
  return JSON.stringify(oneLine(name, 60));
}

function sentBackText({ why, by, reason, run }: SentBack): string {
  return lines(
    `  ${CAUSES[why]}${why === 'rejected' || why === 'reopened' ? `, by ${label(by)}` : ''}${reason ? ':' : '.'}`,
    reason && excerpt(reason),
    run && `  For the whole output: git handoff cat ${shortId(run.sha256)}`,
  );
}

function earlierWorkText({ agent, machine, isHere, path, branch, commit, submitted }: EarlierWork): string {
  const elsewhere = machine ? `on the machine ${label(machine)}` : 'in a worktree that this clone does not have';
  const where = isHere ? 'in this worktree' : path ? `in ${oneLine(shellLine([path]))}` : elsewhere;
  const position = [branch && `on the branch ${label(branch)}`, commit && `at commit ${shortId(commit)}`].filter(
    Boolean,
  );
  return lines(
    `  ${label(agent)} worked ${[where, ...position].join(', ')}.`,
    submitted && commit && !isHere && `  To go on from it here: git merge ${shortId(commit)}`,
  );
}

function prerequisiteText({ id, title, state, landed, text, commit, branch, isMissing }: Prerequisite): string {
  const place = `${branch ? ` on ${label(branch)}` : ''}${commit ? ` at ${shortId(commit)}` : ''}`;
  return lines(
    `  '${id}' ${landed ? 'landed' : `is ${state}`}${place}.`,
    excerpt(lines(oneLine(title, 200), text), 600),
    isMissing &&
      commit &&
      `  This worktree does not have that commit. To get it: git fetch && git merge ${shortId(commit)}`,
  );
}
