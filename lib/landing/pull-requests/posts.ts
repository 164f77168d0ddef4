// What a turn writes at the host for people to read: the pull request, its title, description and status, and the replies.
// Each resolves to what the ledger is to remember of it.
import type { PullRequest } from '../../forges/forge.js';
import { isAnswerOnly } from '../../views/last-words.js';
import { isOurTitle, markOf, newBody, renewedBody, replyOf, statusOf, titleOf } from './description.js';
import { postStatus } from './host.js';
import { templateAt } from './repository-files.js';
import { hadThreadsLast, relayedThreads } from './requests.js';
import { firstDescription, type Head, type Memory, type Scene } from './survey.js';

export async function open(scene: Scene, base: string): Promise<{ opened: PullRequest; titled: string }> {
  const { git, host, board, task, submission, change, target } = scene;
  const body = newBody(await firstDescription(scene), await templateAt(git, target.commit));
  const title = titleOf(board, task, change);
  const opened = await host.forge.openPullRequest({ branch: submission.pushed as string, base, title, body });
  return { opened, titled: markOf(title) };
}

/** Without a thread, a push shows by itself that the review was heeded, but an answer needs a comment. */
export async function reply(scene: Scene, pullRequest: PullRequest): Promise<Partial<Memory>> {
  const { host, board, submission } = scene;
  const { number } = pullRequest;
  const { submission: earlier, relayed = [] } = scene.memory as Memory;
  const text = replyOf(submission, board.entry(earlier)?.annotations?.submission?.commit);
  const threads = relayedThreads(await host.feedbackOn(pullRequest), relayed);
  for (const { thread, key } of threads) await host.forge.reply(number, thread, text, key);
  if (isAnswerOnly(submission.result) && !hadThreadsLast(relayed))
    await host.forge.comment(number, text, submission.id);
  return { submission: submission.id, checked: undefined, refused: undefined };
}

export async function retitle(
  { host, memory }: Scene,
  pullRequest: PullRequest,
  title: string,
): Promise<Partial<Memory>> {
  if (!isOurTitle(pullRequest.title, title, memory?.titled)) return {};
  if (title !== pullRequest.title) await host.forge.updatePullRequest(pullRequest.number, { title });
  return { titled: markOf(title) };
}

export async function describe(scene: Scene, pullRequest: PullRequest, head: Head): Promise<Partial<Memory>> {
  const { context, host, memory } = scene;
  const { number, url } = pullRequest;
  const body = renewedBody(pullRequest.body, head.description, memory?.described === undefined);
  if (body === undefined) await host.forge.comment(number, head.description, head.description);
  else if (body !== pullRequest.body) await host.forge.updatePullRequest(number, { body });
  if (memory?.checked === head.commit) await postStatus(context, host, url, head.commit, statusOf(head.holds));
  return { described: head.stamp };
}
