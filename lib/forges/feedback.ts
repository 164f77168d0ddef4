// Turns a host's discussion into feedback: who may steer, which comments are ours, and which verdicts still stand.
import type { HostApi, Post, PostedReview } from './descriptor.js';
import type { Comment, Feedback } from './forge.js';
import { markIn, withoutMarker } from './markers.js';

/** Rights are asked for anew each time, so one that was taken away counts at once. */
export async function readFeedback(api: HostApi, number: number): Promise<Feedback> {
  const { reviews, threads, posts } = await api.discussion(number);
  const standing = standingReviews(reviews);
  const rights = new Map<string | null, boolean>([[null, false]]);
  for (const { account } of [...standing, ...threads.flatMap((thread) => thread.posts), ...posts]) {
    if (!rights.has(account.id)) rights.set(account.id, await api.canWrite(account, number));
  }
  const asComment = (post: Post): Comment => {
    const isOurs = markIn(post) !== undefined;
    return {
      id: post.id,
      author: { login: post.account.login, canWrite: rights.get(post.account.id) === true },
      body: isOurs ? withoutMarker(post.body) : post.body,
      createdAt: new Date(post.createdAt).toISOString(),
      order: post.order ?? Date.parse(post.createdAt),
      url: post.url,
      isOurs,
    };
  };
  return {
    reviews: standing.map((review) => ({ ...asComment(review), verdict: review.verdict, commit: review.commit })),
    threads: threads.map(({ id, path, line, commit, posts }) => ({
      id,
      path,
      line,
      commit,
      comments: posts.map(asComment),
    })),
    comments: posts.map(asComment),
  };
}

type Standing = PostedReview & { verdict: Exclude<PostedReview['verdict'], 'dismissed'> };

/**
 * Each account's last verdict, with all its requests for changes since its last approval or dismissal.
 * A review without a verdict stands if it says something. A reply in a thread makes an empty one.
 */
export function standingReviews(reviews: PostedReview[]): Standing[] {
  const verdicts = reviews.filter(({ verdict }) => verdict !== 'commented');
  return reviews.filter((review): review is Standing => {
    if (review.verdict === 'commented') return review.body.trim() !== '';
    const later = verdicts
      .slice(verdicts.indexOf(review) + 1)
      .filter(({ account }) => account.login === review.account.login);
    if (review.verdict === 'changes-requested') return later.every(({ verdict }) => verdict === 'changes-requested');
    return review.verdict === 'approved' && later.length === 0;
  });
}
