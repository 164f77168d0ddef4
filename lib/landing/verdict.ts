import { findTask } from '../actions/find-task.js';
import { requireText, taskReply } from '../actions/task-write.js';
import { refused } from '../errors.js';
import { reviewerKeys } from '../gate/gate.js';
import type { Author, TaskWriteReply } from '../generated/types.js';
import type { WriteOptions } from '../ledger/admission.js';
import type { Step } from '../ledger/compose.js';
import type { Context } from '../ledger/context.js';
import { transact } from '../ledger/transaction.js';
import type { Board } from '../model/board.js';
import { isSameAuthor, stageOf } from '../model/stage.js';
import { hasExpired, type Submission, type Task } from '../model/state.js';
import { knownPolicy } from '../project/policy.js';
import { listOf, shortId } from '../views/text.js';
import { requireSubmission } from './find-submission.js';
import { noteStatement, returnStatement } from './statements.js';

export interface VerdictRequest extends WriteOptions {
  task: string;
  /** The id of the submission, or its commit, as the reviewer saw it. A prefix will do. Any other is then refused. */
  expect?: string;
  /** What the reviewer has to say. A rejection needs it. */
  text?: string;
}

/** Signs an approval of the task's present submission. */
export async function approve(context: Context, request: VerdictRequest): Promise<TaskWriteReply> {
  const comment = request.text === undefined ? '' : `: ${requireText('the comment', request.text)}`;
  const policy = await knownPolicy(context);
  return giveVerdict(context, 'approve', request, (board, caller, task, { id, commit }) => {
    if (reviewerKeys(board, policy)?.includes(caller.key) === false) {
      throw refused(
        'not-a-reviewer',
        `cannot approve '${task.name}': the policy lets only these keys approve: ${listOf(policy?.reviewers ?? [])}`,
        {
          data: { task: task.name, reviewers: policy?.reviewers },
          hint: "'git handoff whoami' shows this machine's key",
        },
      );
    }
    return [noteStatement(task, `Approved commit ${shortId(commit)}${comment}`, { approval: { submission: id } })];
  });
}

/** Sends the submission back to the workers, with the reason. */
export async function reject(context: Context, request: VerdictRequest & { text: string }): Promise<TaskWriteReply> {
  const text = requireText('the reason for a rejection', request.text);
  return giveVerdict(context, 'reject', request, (board, _, task, { commit }) => {
    if (stageOf(task) === 'landing' && task.claim) {
      const late = hasExpired(task.claim, context.now().toISOString());
      throw refused('being-landed', `cannot reject '${task.name}': it is being landed`, {
        data: { task: task.name },
        hint: `to stop that, run: git handoff claim ${task.name}${late ? '' : ' --takeover --reason TEXT'}`,
      });
    }
    // The note is for a program that knows no annotations, whose brief would not show a redirect's reason.
    return [
      noteStatement(task, `Rejected commit ${shortId(commit)}: ${text}`),
      returnStatement(board, task, text, { why: 'rejected', evidence: null }),
    ];
  });
}

async function giveVerdict(
  context: Context,
  verb: 'approve' | 'reject',
  request: VerdictRequest,
  steps: (board: Board, caller: Author, task: Task, submission: Submission) => Step[],
): Promise<TaskWriteReply> {
  const written = await transact(context, {
    verb,
    request,
    // An approval is only a note, but a lander on another machine should see it at once.
    ownership: true,
    decide: ({ board, caller }) => {
      const task = findTask(board, request.task);
      const submission = requireSubmission(task, verb);
      assertAsSeen(task, submission, request.expect);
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
  return taskReply(context, written);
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
