import { invalid, refused } from '../../errors.js';
import type { HandoffContext, HandoffView, RecoverReply, RecoverStatement } from '../../generated/types.js';
import { openRepository, type Repository } from '../../git/repository.js';
import { assertWorkerName } from '../../ledger/admission.js';
import type { Step } from '../../ledger/compose.js';
import { type Context, worktreeId } from '../../ledger/context.js';
import { type DecisionInput, transact } from '../../ledger/transaction.js';
import type { Board } from '../../model/board.js';
import { assertUnchanged } from '../../model/rules/claims.js';
import type { EntryOf, Task } from '../../model/state.js';
import { startLine } from '../../views/start-line.js';
import type { Workspace } from '../../workspace/fingerprint.js';
import { observe } from '../../workspace/observe.js';
import { findTask, theOnly } from '../find-task.js';
import { assertNotAsking } from '../ownership/own-gate.js';
import { lifecycle, type TaskRequest, taskReply } from '../task-write.js';
import { addStatement } from '../tasks/add.js';
import { titleFrom } from '../tasks/definition.js';
import { pathOfWorktree } from '../whereabouts.js';
import { buildHandoff, unfinishedHandoff } from './build.js';
import { type ContextFields, checkContext } from './context.js';

export interface RecoverRequest extends TaskRequest, Omit<ContextFields, 'context'> {
  /** The agent that stopped. */
  from?: string;
  /** The caller confirms that the agent has stopped, which the program cannot find out itself. */
  sourceStopped: boolean;
  to?: string;
}

interface Salvage {
  task: Task | undefined;
  workspace: Workspace;
  worktree: string | null;
}

/** Leaves a degraded handoff for an agent that stopped without one. It takes only what git can tell, never a transcript. */
export async function recover(context: Context, request: RecoverRequest): Promise<RecoverReply> {
  if (!request.sourceStopped) {
    throw invalid('usage', 'recover displaces a worker, so it needs your word that the worker has stopped', {
      hint: "add '--source-stopped'",
    });
  }
  for (const name of [request.from, request.to]) if (name !== undefined) assertWorkerName('an agent name', name);
  const given = checkContext(request);
  const written = await transact(context, {
    verb: 'recover',
    request,
    ownership: true,
    prepare: (input) => salvage(context, input, request),
    decide: ({ board, time }, found): Step[] => {
      const statement = (at: Board, uid: string): RecoverStatement =>
        recoverStatement(at, at.requireTask(uid), found, { ...request, given, time });
      if (found.task) {
        assertUnchanged(board.requireTask(found.task.uid), found.task.ownership);
        return [statement(board, found.task.uid)];
      }
      const { branch } = found.workspace.fingerprint;
      const title = titleFrom(
        given.goal?.trim() ||
          `Work recovered${request.from ? ` from ${request.from}` : ''}${branch ? ` on ${branch}` : ''}`,
      );
      return [addStatement(board, undefined, { title }), ([uid = ''], next) => statement(next, uid)];
    },
  });
  const reply = taskReply(context, written);
  const { missing, to } = (written.entries.at(-1) as EntryOf<'recover'>).body.handoff;
  return {
    ...reply,
    handoff: reply.task.handoff as HandoffView,
    missing,
    start: startLine(reply.task.id, to, ['--acknowledge-degraded']),
  };
}

async function salvage(context: Context, input: DecisionInput, request: RecoverRequest): Promise<Salvage> {
  const task = request.task === undefined ? leftBehind(input, request.from) : findTask(input.board, request.task);
  const holder = task?.claim?.holder;
  if (task && holder && request.from !== undefined && holder.agent !== request.from) {
    throw refused(
      'wrong-source',
      `cannot recover '${task.name}' from '${request.from}': it is held by '${holder.agent}'`,
      {
        data: { task: task.name, holder: holder.agent },
      },
    );
  }
  if (task) await assertNotAsking(context, task, 'recover');
  const repository = (await worktreeNamed(context.repository, holder?.worktree)) ?? context.repository;
  return { task, workspace: await observe({ ...context, repository }), worktree: worktreeId(repository) };
}

/** The stopped agent's task in this worktree, or else the handoff that was waiting here. */
function leftBehind({ board, caller }: DecisionInput, from: string | undefined): Task | undefined {
  const here = caller.worktree ? board.tasksIn(caller.worktree) : [];
  const isSource = (agent: string | null | undefined): boolean => from === undefined || agent === from;
  const candidates = [
    here.filter(({ claim }) => claim?.holder.worktree === caller.worktree && isSource(claim?.holder.agent)),
    here.filter(
      ({ handoff }) =>
        handoff?.status === 'waiting' &&
        handoff.worktree === caller.worktree &&
        [handoff.from, handoff.to].some(isSource),
    ),
  ];
  const task = theOnly(board, candidates.find(({ length }) => length > 0) ?? [], 'several tasks could be recovered');
  const elsewhere = [...board.queue('claimed')].filter(
    ({ claim }) => claim?.holder.agent === from && claim?.holder.key === caller.key,
  );
  return task ?? theOnly(board, elsewhere, `'${from}' holds several tasks in other worktrees`);
}

/** The holder's own worktree is where its unfinished files are, if it is on this machine. */
async function worktreeNamed(here: Repository, id: string | null | undefined): Promise<Repository | undefined> {
  if (!id || id === worktreeId(here)) return undefined;
  const path = await pathOfWorktree(here, id);
  return path === null ? undefined : openRepository(path, here.git.env);
}

function recoverStatement(
  board: Board,
  task: Task,
  found: Salvage,
  request: RecoverRequest & { given: HandoffContext; time: string },
): RecoverStatement {
  const { given, time, to = null } = request;
  const { workspace, worktree } = found;
  const earlier = unfinishedHandoff(board, task)?.context;
  const context = { ...earlier, ...given };
  const handoff = { ...buildHandoff(board, task, { to, worktree, workspace, context, time }), observedAt: time };
  const gaps = [
    !context.goal && !found.task && 'what the work was for',
    earlier
      ? 'whatever was decided or learned after the earlier handoff, whose context this is'
      : 'decisions, constraints, risks and progress',
    !context.exact_next_action && 'the next action',
    handoff.reports.length === 0 && 'any captured evidence',
    task.claim &&
      task.claim.holder.worktree !== worktree &&
      "the holder's working files, which are not on this machine",
    workspace.problem !== null && 'the state of the working files',
    'the conversation, which recovery never reads',
  ];
  handoff.missing = gaps.filter((gap) => typeof gap === 'string');
  const from = request.from ?? task.claim?.holder.agent ?? null;
  return {
    type: 'recover',
    subject: task.uid,
    preconditions: { ownership: task.ownership },
    body: { ...lifecycle(task, request), from, handoff },
  };
}
