import type { Handoff, HandoffContext, HandoffReport } from '../../generated/types.js';
import type { Board } from '../../model/board.js';
import type { HandoffEntry, Task } from '../../model/state.js';
import { isEvidence } from '../../views/entries.js';
import { boundedChanges, type Workspace } from '../../workspace/fingerprint.js';

export interface HandoffDraft {
  to: string | null;
  /** Where it waits. The guard protects that worktree. */
  worktree: string | null;
  workspace: Workspace;
  context: HandoffContext;
  time: string;
}

/** Binds a task, as it is before its claim ends, to a worktree's state and to the reports that its holder saw. */
export function buildHandoff(
  board: Board,
  task: Task,
  { to, worktree, workspace, context, time }: HandoffDraft,
): Handoff {
  const own = board
    .history(task.uid)
    .filter(isEvidence)
    .filter(({ preconditions, setAside }) => !setAside && task.claim && preconditions.claim === task.claim.id);
  const reports = own.map(
    ({ id, body: { report } }): HandoffReport => ({ envelope: id, sha256: report.sha256, bytes: report.bytes }),
  );
  // A holder that captured nothing passes on the previous handoff's reports, with the time when they were observed.
  const inherited = own.length === 0 ? unfinishedHandoff(board, task) : undefined;
  return {
    to,
    worktree,
    revision: task.revision.id,
    generation: task.generation,
    fingerprint: workspace.fingerprint,
    changes: boundedChanges(workspace),
    reports: inherited?.reports ?? reports,
    observedAt: inherited?.reports.length ? inherited.observedAt : (own.at(-1)?.time ?? time),
    context,
    missing: [],
  };
}

/** The task's handoff, if it is still waiting or being worked on. */
export function unfinishedHandoff(board: Board, { handoff }: Task): Handoff | undefined {
  return handoff && handoff.status !== 'closed' ? (board.entry(handoff.id) as HandoffEntry).body.handoff : undefined;
}
