import { setTimeout as sleep } from 'node:timers/promises';
import { HandoffError, refused } from '../../errors.js';
import type { ClaimReply, Inspection, Statement } from '../../generated/types.js';
import { readBranch } from '../../git/content.js';
import type { Context } from '../../ledger/context.js';
import { homeOf } from '../../ledger/sync/home.js';
import { type Scene, transact } from '../../ledger/transaction.js';
import type { Board } from '../../model/board.js';
import { readyTasks } from '../../model/ready.js';
import type { Task } from '../../model/state.js';
import { oneLine, plural } from '../../views/text.js';
import { findHandoff } from '../handoff/find-handoff.js';
import { type CheckedHandoff, checkHandoff, resumeReply, resumeStatement } from '../handoff/resume.js';
import { claimStatement } from '../ownership/claim.js';
import { assertTtl, type TaskRequest, taskReply } from '../task-write.js';
import { UNFINISHED_STATES } from '../tasks/list.js';

export interface ClaimReadyRequest extends Omit<TaskRequest, 'task'> {
  /** Only tasks that have all of these. */
  labels?: string[];
  ttlMs?: number;
  /** For the brief, if a handoff is picked. */
  budget?: number;
  /** How long to wait for work. It may be Infinity. */
  waitMs?: number;
  /** Ends the wait early. */
  signal?: AbortSignal;
}

type Choice = Omit<ClaimReadyRequest, 'waitMs' | 'signal'>;

const FIRST_PAUSE_MS = 200;
/** Each look at a shared store is a fetch, so those are rarer. */
const LONGEST_PAUSE_MS = { local: 2000, shared: 10_000 };

/** Picks the first ready task and claims it in one step. A handoff is resumed, and the reply then has its brief. */
export async function claimReady(context: Context, request: ClaimReadyRequest = {}): Promise<ClaimReply> {
  const { waitMs = 0, signal, ...pick } = request;
  assertTtl(pick.ttlMs);
  const deadline = performance.now() + waitMs;
  const longest = LONGEST_PAUSE_MS[homeOf(context.repository) && !pick.offline ? 'shared' : 'local'];
  const reported = new Set<string>();
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, longest)) {
    try {
      return await claimFirst(context, pick, reported);
    } catch (error) {
      const left = deadline - performance.now();
      if (!(error instanceof HandoffError && error.code === 'nothing-ready' && left > 0)) throw error;
      // Uneven, so that workers that started together do not look together.
      await sleep(Math.min(left, pause * (0.5 + Math.random() / 2)), undefined, { signal }).catch(() => {
        throw error;
      });
    }
  }
}

/** `reported` holds the tasks that the caller has been warned of. */
async function claimFirst(context: Context, request: Choice, reported: Set<string>): Promise<ClaimReply> {
  const branch = await readBranch(context.repository.git);
  let inspection: Inspection | undefined;

  // The pick is part of the decision, so whoever loses a race picks again from what is left.
  const decide = async (scene: Scene): Promise<Statement[]> => {
    const { board, caller, time } = scene;
    const passedOver: { task: string; code: string }[] = [];
    for (const { uid, name, state } of readyTasks(board, { agent: caller.agent, time, labels: request.labels })) {
      if (state !== 'waiting') return [claimStatement(board.task(uid) as Task, time, branch, request)];
      const checked = await tryHandoff(context, scene, name, request);
      if (!(checked instanceof HandoffError)) {
        inspection = checked.inspection;
        return [resumeStatement(scene, checked, request)];
      }
      passedOver.push({ task: name, code: checked.code });
      if (!reported.has(uid))
        context.warn(`passed over a handoff: ${[checked.message, checked.hint ?? []].flat().join('; ')}`);
      reported.add(uid);
    }
    throw nothingReady(board, request, passedOver);
  };

  const written = await transact(context, { verb: 'claim --ready', request, ownership: true, decide });
  return written.entries.at(-1)?.type === 'resume'
    ? resumeReply(context, written, inspection, request)
    : taskReply(context, written);
}

/** The checks of `resume`, with nothing acknowledged. A refusal is returned, as the next task may do. */
async function tryHandoff(
  context: Context,
  scene: Scene,
  name: string,
  request: Choice,
): Promise<CheckedHandoff | HandoffError> {
  const found = findHandoff(scene.board, scene.caller, name);
  const { handoff } = found.task;
  if (handoff?.origin === 'move' && handoff.worktree !== scene.caller.worktree) {
    return refused('other-worktree', `'${name}' was moved to another worktree`, {
      hint: `run 'git handoff resume ${name}' there`,
    });
  }
  try {
    return await checkHandoff(context, scene, found, request);
  } catch (error) {
    if (error instanceof HandoffError && error.kind === 'refused') return error;
    throw error;
  }
}

/** `unfinished` lets a worker tell a queue that is drained from one that is only held up. */
function nothingReady(board: Board, { labels = [] }: Choice, passedOver: object[]): HandoffError {
  const { counts } = board.store;
  const unfinished = UNFINISHED_STATES.reduce((sum, state) => sum + counts[state], 0);
  const labelled = labels.length > 0 ? ` labelled ${labels.map((label) => `'${oneLine(label)}'`).join(' and ')}` : '';
  return refused(
    'nothing-ready',
    `no task${labelled} is ready; the store has ${plural(unfinished, 'unfinished task')}`,
    {
      data: { unfinished, passedOver },
      hint: `${unfinished > 0 ? "run 'git handoff list' to see them" : "run 'git handoff add TITLE'"}, or wait for work with '--wait'`,
    },
  );
}
