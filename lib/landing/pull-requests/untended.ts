// Tells of a pull request that was merged while its task was out of the queue, as after a stop. No turn looks at such a one.
import { orWarn } from '../../ledger/aftermath.js';
import type { Proposal } from '../../ledger/compose.js';
import type { Context } from '../../ledger/context.js';
import { liveSubmission } from '../../model/stage.js';
import type { Task } from '../../model/state.js';
import { shortId } from '../../views/text.js';
import { Lander } from '../lander.js';
import { noteStatement } from '../statements.js';
import type { Host } from './host.js';

export function numbersOf(tasks: Task[]): number[] {
  return tasks.flatMap(({ pullRequest }) => pullRequest?.number ?? []);
}

/** `tasks` are of `untendedPullRequests`. A failure is only a warning, and leaves them so. */
export function lookForMerges(context: Context, host: Host, tasks: Task[]): Promise<void> {
  return orWarn(context, 'the pull requests of tasks outside the queue were not looked at', async () => {
    await host.look(numbersOf(tasks));
    await noteMerges(context, host, tasks);
  });
}

/** Goes by the host's last look, and writes nothing unless that shows a merge. */
export async function noteMerges(context: Context, host: Host, tasks: Task[]): Promise<void> {
  for (const { uid, name, pullRequest } of tasks) {
    const found = host.latest(pullRequest?.number);
    if (!found?.mergeCommit) continue;
    const { number, url, base, mergeCommit } = found;
    const news = `${url} was merged already, as ${shortId(mergeCommit)}, so ${base} has the work that '${name}' had pushed`;
    let statements: Proposal[] = [];
    await orWarn(context, `${news}, but no note says so`, async () => {
      await new Lander(context).write(({ board }) => {
        statements = mergeStatements(board.requireTask(uid), number, mergeCommit, news);
        return statements;
      });
      if (statements.length > 0) context.warn(news);
    });
  }
}

/** A worker's brief leaves out a note that has our annotation, so the news gets a note of its own. */
function mergeStatements(task: Task, number: number, mergedAs: string, news: string): Proposal[] {
  const { pullRequest, submission } = task;
  if (pullRequest?.number !== number || pullRequest.mergedAs) return [];
  if (!submission || submission.landing || liveSubmission(task)) return [];
  const { checked, ...kept } = pullRequest;
  const annotation = { ...kept, submission: submission.id, waitsFor: null, detail: 'is merged', mergedAs };
  return [
    noteStatement(task, `${pullRequest.url} is merged`, { 'pull-request': annotation }),
    noteStatement(task, `${news}. Only what it still lacks remains to be done.`),
  ];
}
