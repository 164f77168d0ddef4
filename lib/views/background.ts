// The part of a brief that tells of the task's past. Every claim and every resume prints it.
import type { CommandLine, Concern, ReturnCause, TaskState } from '../generated/types.js';
import { commandText, shellLine } from '../model/command-line.js';
import type { PastClaim } from '../model/task-past.js';
import { type BriefItem, startOf } from './budget.js';
import { type CommentedLine, commentText } from './comment-text.js';
import { label } from './label.js';
import { type Instructions, remarkItems } from './task-items.js';
import { lines, oneLine, quoted, shortId } from './text.js';

export { label };

export interface SentBack {
  /** The envelope that sent it back. */
  id: string;
  why: ReturnCause | 'reopened';
  by: string;
  reason: string | null;
  comments: CommentedLine[];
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

export interface Background extends Instructions {
  pastClaims: PastClaim[];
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

const ENDINGS: Record<PastClaim['ending'], string> = {
  submitted: 'submitted its work',
  'fell-short': 'worked on it',
  yielded: 'handed it on',
  released: 'let it go',
  interrupted: 'worked on it, and was cut off',
  displaced: 'worked on it, until it was stopped or taken over',
};

/** History is shown by the item or not at all, so a long text is cut to a size that leaves room for the rest. */
const HISTORY_BYTES = 1500;

export function backgroundItems(background: Background): BriefItem[] {
  const { sentBack, pastClaims, earlierWork, prerequisites, concerns, setup } = background;
  const item = (heading: string, rank: number, text: string): BriefItem => ({ heading, rank, text });
  return [
    ...(sentBack ? sentBackItems(sentBack) : []),
    ...remarkItems(background),
    ...concerns.map((concern) => item('Concerns', 2, `  ${concernText(concern)}`)),
    ...prerequisites.map((each) =>
      item('What the tasks before it delivered', each.isMissing ? 2 : 4, prerequisiteText(each)),
    ),
    ...pastClaims.toReversed().map((claim, index) => ({
      ...item('Earlier attempts, latest first', index === 0 ? 2 : 7, pastClaimText(claim)),
      key: claim.id,
    })),
    ...earlierWork.map((each) => item('Earlier work', 2, earlierWorkText(each))),
    ...setup.map((command) => item('A new worktree is set up with', 3, excerpt(commandText(command)))),
  ];
}

export function concernText({ agent, text }: Concern): string {
  return `${label(agent)} ${oneLine(text, 400)}.`;
}

function excerpt(text: string): string {
  return startOf(quoted(text, '  '), HISTORY_BYTES);
}

function sentBackItems(sentBack: SentBack): BriefItem[] {
  const { id, run } = sentBack;
  const heading = 'Why it came back';
  return [
    { heading, rank: 1, isWhole: true, key: id, text: sentBackText(sentBack) },
    ...(run?.text ? [{ heading, rank: 2, key: `output ${id}`, text: quoted(run.text, '  ') }] : []),
  ];
}

function pastClaimText({ agent, ending, text }: PastClaim): string {
  // What fell short is our own account, which is bounded already and may end in what to do about it.
  const words = text && (ending === 'fell-short' ? quoted(text, '  ') : excerpt(text));
  return lines(`  ${label(agent)} ${ENDINGS[ending]}${words ? ':' : '.'}`, words || null);
}

function sentBackText({ why, by, reason, comments, run }: SentBack): string {
  return lines(
    `  ${CAUSES[why]}${why === 'rejected' || why === 'reopened' ? `, by ${label(by)}` : ''}${reason ? ':' : '.'}`,
    reason && quoted(reason, '  '),
    ...comments.map(commentText),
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
    excerpt(lines(oneLine(title, 200), text)),
    isMissing &&
      commit &&
      `  This worktree does not have that commit. To get it: git fetch && git merge ${shortId(commit)}`,
  );
}
