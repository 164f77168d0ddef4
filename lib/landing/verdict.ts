import { findTask } from '../actions/find-task.js';
import { assertOwnershipSeen, requireText, type SeenRequest, taskReply } from '../actions/task-write.js';
import { decisionSteps, isProposalOrGoal } from '../actions/tasks/proposal.js';
import { refused } from '../errors.js';
import { gateOf, reviewerKeys, touchedBy } from '../gate/gate.js';
import type { Author, Gate, LineComment, TaskWriteReply } from '../generated/types.js';
import { readObjects } from '../git/objects.js';
import type { WriteOptions } from '../ledger/admission.js';
import type { Step } from '../ledger/compose.js';
import type { Context } from '../ledger/context.js';
import { transact } from '../ledger/transaction.js';
import type { Board } from '../model/board.js';
import { isSameAuthor, stageOf } from '../model/stage.js';
import { hasExpired, type Submission, type Task } from '../model/state.js';
import { unseenWords } from '../model/steering.js';
import { baseOf, readChange } from '../project/change.js';
import { policyAt } from '../project/policy.js';
import type { Policy } from '../project/policy-file.js';
import type { Project } from '../project/project.js';
import { findTarget } from '../project/target.js';
import { listOf, shortId } from '../views/text.js';
import { requireSubmission } from './find-submission.js';
import { forgetRead, holdLastRead } from './last-read.js';
import { checkComments, rejectionStatements, warnOfUnknownLines } from './rejection.js';
import { noteStatement } from './statements.js';

export interface VerdictRequest extends WriteOptions, SeenRequest {
  task: string;
  /** The id of the submission, or its commit, or a proposal's `version`, as the reviewer saw it. A prefix will do. Any other is then refused. */
  expect?: string;
  /**
   * The hold that the reviewer saw, or null for none. An approval is refused if the submission has another. By default it is
   * the one that the `review` command last showed the caller in this clone.
   */
  expectHold?: string | null;
  /** The task's revision, as the reviewer saw it. A verdict is refused if the task has been edited since. */
  expectRevision?: number;
  /** What the reviewer has to say. A rejection needs it. */
  text?: string;
}

export interface RejectRequest extends VerdictRequest {
  text: string;
  /** The next worker gets each with its line of code. */
  comments?: LineComment[];
}

/** Signs an approval of the task's present submission. Where only a person may approve, an agent's is stored as advice. */
export async function approve(context: Context, request: VerdictRequest): Promise<TaskWriteReply> {
  const comment = request.text === undefined ? '' : `: ${requireText('the comment', request.text)}`;
  const target = await findTarget(context.repository);
  const project = { target, policy: target ? await policyAt(context.repository.git, target) : null };
  return giveVerdict(context, 'approve', request, async (board, caller, task, submission) => {
    const { id, commit, gate } = submission;
    assertReviewer(board, caller, task, project.policy);
    const holdSeen = request.expectHold === undefined ? holdLastRead(context, id) : request.expectHold;
    assertHoldSeen(task, submission, holdSeen);
    if (unseenWords(board, task).length > 0)
      context.warn(
        `'${task.name}' has not seen a person's later note or edit, so it goes back to a worker all the same`,
      );
    const personsGate = context.isAgent && (await gateForPerson(context, board, task, project));
    if (personsGate) {
      const text = `Advice, since only a person can approve commit ${shortId(commit)}: it may land${comment}`;
      return [noteStatement(task, text, { advice: { submission: id }, gate: { submission: id, gate: personsGate } })];
    }
    const approval = { submission: id, person: !context.isAgent, ...(gate.hold && { hold: gate.hold }) };
    return [noteStatement(task, `Approved commit ${shortId(commit)}${comment}`, { approval })];
  });
}

function assertReviewer(board: Board, caller: Author, { name }: Task, policy: Policy | null): void {
  if (reviewerKeys(board, policy)?.includes(caller.key) ?? true) return;
  const reviewers = policy?.reviewers ?? [];
  throw refused(
    'not-a-reviewer',
    `cannot approve '${name}': the policy lets only these keys approve: ${listOf(reviewers)}`,
    {
      data: { task: name, reviewers },
      hint: "'git handoff whoami' shows this machine's key",
    },
  );
}

/** The submission's gate, if it asks for a person. The change itself is read, since the recorded gate is the submitter's word. */
async function gateForPerson(
  { repository: { git } }: Context,
  board: Board,
  task: Task,
  { target, policy }: Project,
): Promise<Gate | undefined> {
  const { id, commit, gate } = task.submission as Submission;
  if (gate.person) return gate;
  // Where the change cannot be read, a lander still counts no agent's approval of it if it proves to need a person's.
  if (!target || !(await readObjects(git, [commit]))[0]) return undefined;
  const change = await readChange(git, board, { task, commit, position: board.entry(id)?.position }, target);
  const base = await baseOf(git, change, target);
  const present = base ? gateOf(board, [task], policy, await touchedBy(git, policy, base, commit)) : undefined;
  return present?.person ? present : undefined;
}

function assertHoldSeen({ name }: Task, { id, commit, gate }: Submission, seen: string | null | undefined): void {
  if (seen === undefined || seen === (gate.hold ?? null)) return;
  throw refused('submission-changed', `'${name}' has been held since you read it: ${gate.reasons.join('; ')}`, {
    data: { task: name, submission: id, commit },
    hint: `run 'git handoff review ${name}'`,
  });
}

/** Sends the submission back to the workers, with the reason. */
export async function reject(context: Context, request: RejectRequest): Promise<TaskWriteReply> {
  const text = requireText('the reason for a rejection', request.text);
  const comments = checkComments(context, request.comments);
  const reply = await giveVerdict(context, 'reject', request, (board, _, task) => {
    if (stageOf(task) === 'landing' && task.claim) {
      const late = hasExpired(task.claim, context.now().toISOString());
      throw refused('being-landed', `cannot reject '${task.name}': it is being landed`, {
        data: { task: task.name },
        hint: `to stop that, run: git handoff claim ${task.name}${late ? '' : ' --takeover --reason TEXT'}`,
      });
    }
    return rejectionStatements(board, task, text, comments);
  });
  if (reply.task.submission) await warnOfUnknownLines(context, reply.task.submission, comments);
  return reply;
}

async function giveVerdict(
  context: Context,
  verb: 'approve' | 'reject',
  request: VerdictRequest,
  steps: (board: Board, caller: Author, task: Task, submission: Submission) => Step[] | Promise<Step[]>,
): Promise<TaskWriteReply> {
  const written = await transact(context, {
    verb,
    request,
    // An approval is only a note, but a lander on another machine should see it at once.
    ownership: true,
    decide: async (input) => {
      const { board, caller } = input;
      const task = findTask(board, request.task);
      assertOwnershipSeen(task, request);
      if (isProposalOrGoal(task))
        return decisionSteps(context, input, task, { verb, text: request.text, expect: request.expect });
      const submission = requireSubmission(task, verb);
      assertAsSeen(task, submission, request.expect);
      assertRevisionSeen(task, submission, request.expectRevision);
      if (submission.authors.some((author) => isSameAuthor(caller, author))) {
        throw refused('own-work', `cannot ${verb} '${task.name}' as '${caller.agent}': it is your own work`, {
          data: { task: task.name },
          hint:
            verb === 'approve'
              ? 'ask another worker or a person to review it'
              : `to withdraw it, run 'git handoff close ${task.name}'`,
        });
      }
      return steps(board, caller, task, submission);
    },
  });
  const reply = await taskReply(context, written);
  if (reply.task.submission) forgetRead(context, reply.task.submission.id);
  return reply;
}

function assertAsSeen({ name }: Task, { id, commit }: Submission, seen: string | undefined): void {
  if (seen === undefined || (seen.length >= 7 && [id, commit].some((each) => each.startsWith(seen)))) return;
  throw refused(
    'submission-changed',
    `the submission of '${name}' is not the one that you saw: it is now commit ${shortId(commit)}`,
    {
      data: { task: name, submission: id, commit },
      hint: `run 'git handoff review ${name}'`,
    },
  );
}

function assertRevisionSeen({ name, revision }: Task, { id, commit }: Submission, seen: number | undefined): void {
  if (seen === undefined || seen === revision.number) return;
  throw refused('submission-changed', `'${name}' has been edited since you read it`, {
    data: { task: name, submission: id, commit },
    hint: `run 'git handoff review ${name}'`,
  });
}
