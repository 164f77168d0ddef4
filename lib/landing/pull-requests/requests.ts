// Picks from a pull request's reviews and threads what a worker should be given. Pure.
// Only people with write access steer an agent. Nothing that anyone else wrote leaves this file.
import type { Comment, Feedback, Thread } from '../../forges/forge.js';

export interface Request {
  /** Null for words on the whole pull request. */
  path: string | null;
  line: number | null;
  login: string;
  body: string;
  url: string | null;
}

export interface Requests {
  items: Request[];
  /** The ids under which the ledger remembers that they were relayed. */
  ids: string[];
}

/**
 * Null unless a writer newly asks for something: by a review that requests changes, or in an open thread, unless they
 * approved with that comment or after it.
 * The worker then also gets the writers' other new words, and every open thread that has some.
 */
export function requestsIn(feedback: Feedback, relayed: string[]): Requests | null {
  const { reviews, threads } = feedback;
  const approvals = reviews.filter(({ verdict }) => verdict === 'approved');
  const isWaived = ({ author, order }: Comment): boolean =>
    approvals.some((approval) => approval.author.login === author.login && approval.order >= order);
  const inThreads = threads.flatMap(({ comments }) => comments).filter(isNew('thread', relayed));
  const asksForChanges = reviews
    .filter(isNew('review', relayed))
    .some(({ verdict }) => verdict === 'changes-requested');
  return asksForChanges || !inThreads.every(isWaived) ? newWordsIn(feedback, relayed) : null;
}

/** All that writers have said and no worker was given, but for their approvals. */
export function newWordsIn({ reviews, threads, comments }: Feedback, relayed: string[]): Requests {
  const newReviews = reviews.filter(isNew('review', relayed)).filter(({ verdict }) => verdict !== 'approved');
  const newComments = comments.filter(isNew('comment', relayed));
  const newThreads = threads.filter((thread) => thread.comments.some(isNew('thread', relayed)));
  const inThreads = newThreads.flatMap((thread) => thread.comments.filter(isNew('thread', relayed)));
  const general = [...newReviews, ...newComments].map((comment) => requestOf(comment, { path: null, line: null }));
  const placed = newThreads.flatMap((thread) => thread.comments.filter(steers).map((each) => requestOf(each, thread)));
  return {
    items: [...general, ...placed],
    ids: [
      ...newReviews.map((review) => idOf('review', review)),
      ...newComments.map((comment) => idOf('comment', comment)),
      ...inThreads.map((comment) => idOf('thread', comment)),
    ],
  };
}

/** The threads that a worker was given, each with a key that stays the same until the worker is given more of it. */
export function relayedThreads({ threads }: Feedback, relayed: string[]): { thread: Thread; key: string }[] {
  return threads.flatMap((thread) => {
    const key = thread.comments.map((comment) => idOf('thread', comment)).findLast((id) => relayed.includes(id));
    return key ? { thread, key } : [];
  });
}

/** A round's threads are the last of its ids, so the last id of all tells. */
export function hadThreadsLast(relayed: string[]): boolean {
  return relayed.at(-1)?.startsWith('thread:') ?? false;
}

function isNew(kind: string, relayed: string[]): (comment: Comment) => boolean {
  return (comment) => steers(comment) && !relayed.includes(idOf(kind, comment));
}

function steers({ author, isOurs }: Comment): boolean {
  return author.canWrite && !isOurs;
}

/** A host may number its reviews and its comments apart. */
function idOf(kind: string, { id }: Comment): string {
  return `${kind}:${id}`;
}

function requestOf({ author, body, url }: Comment, { path, line }: Pick<Thread, 'path' | 'line'>): Request {
  return { path, line, login: author.login, body: body.trim(), url };
}
