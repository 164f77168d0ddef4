import { findTask } from '../actions/find-task.js';
import type { SummaryReply } from '../generated/types.js';
import { type CodeCommit, commitsIn } from '../git/revisions.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import type { Board } from '../model/board.js';
import { summarize } from '../model/indexes.js';
import { isHandoff } from '../model/state.js';
import { isEvidence, toEvidenceView } from '../views/entries.js';
import { summaryMarkdown, type Work } from '../views/pages/summary.js';
import { toSummaryView } from '../views/task-view.js';

export interface SummaryRequest {
  /** Commits as `git log` takes them, such as 'main..HEAD'. */
  range: string;
  /** More tasks to include, such as one whose commits were rebased onto other content. */
  tasks?: string[];
}

export async function summary(context: Context, request: SummaryRequest): Promise<SummaryReply> {
  const commits = await commitsIn(context.repository.git, request.range);
  const { board } = await readSnapshot(context);
  if (commits.length === 0) context.warn(`'${request.range}' holds no commit; a range is BASE..TIP, as in main..HEAD`);
  const named = (request.tasks ?? []).map((name) => findTask(board, name).uid);
  const work = board.tasks(new Set([...tasksBehind(board, commits), ...named])).map((task): Work => {
    const history = board.history(task.uid).filter(({ setAside }) => !setAside);
    return { task, handoffs: history.filter(isHandoff), evidence: history.filter(isEvidence) };
  });
  return {
    commits: commits.length,
    tasks: work.map(({ task }) => toSummaryView(summarize(task), context.now())),
    evidence: work.flatMap(({ evidence }) => evidence.map(toEvidenceView)),
    markdown: summaryMarkdown(board, commits, work),
  };
}

/** The tasks that observed the content of one of the commits, or that were worked on between two of them. */
function tasksBehind(board: Board, commits: CodeCommit[]): string[] {
  const entries = commits.flatMap(({ commit, tree }, index) => [
    ...board.entriesBy('content', tree),
    ...board.entriesBy('landed', commit),
    // Uncommitted work on top of the newest commit is not in the range.
    ...(index > 0 ? board.entriesBy('head', commit) : []),
  ]);
  return entries
    .sort((one, other) => one.position - other.position)
    .filter(({ setAside }) => !setAside)
    .map(({ subject }) => subject)
    .filter((subject) => subject !== null);
}
