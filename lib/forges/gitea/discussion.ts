// Gitea's API has no threads. A thread is the comments of one review on one line, and our reply is a review of its own.
import { z } from 'zod';
import { refused } from '../../errors.js';
import type { Client } from '../client.js';
import { COMMIT_IF_ANY, listOf, TEXT } from '../common.js';
import type { Discussion, Post, PostedReview, PostedThread } from '../descriptor.js';
import { timelineOf } from './timeline.js';

export const USER = z.object({ id: z.number(), login: z.string() });
const POST = z.object({ id: z.number(), user: USER.nullish(), body: TEXT, html_url: TEXT });
const COMMENT = POST.extend({ created_at: z.string() });
const LINE_COMMENT = COMMENT.extend({
  path: z.string(),
  position: z.number(),
  original_position: z.number(),
  resolver: z.unknown(),
});
const REVIEW = POST.extend({
  state: z.string(),
  commit_id: COMMIT_IF_ANY,
  submitted_at: z.string(),
  dismissed: z.boolean(),
  official: z.boolean(),
  comments_count: z.number(),
});

const VERDICTS: Record<string, PostedReview['verdict']> = {
  APPROVED: 'approved',
  REQUEST_CHANGES: 'changes-requested',
  COMMENT: 'commented',
};
/** The first line of our reply, which ties it to its thread. */
const IN_THREAD = /^<!-- git-handoff thread (\d+) -->\n\n/;
const PER_PAGE = 50;

export type GiteaReview = z.infer<typeof REVIEW>;

/** This list has no `Link` header. A page may be short, as the host has its own limit and leaves out others' drafts. */
export async function reviewsOf(client: Client, repository: string, number: number): Promise<GiteaReview[]> {
  const reviews = new Map<number, GiteaReview>();
  for (let page = 1; ; page++) {
    const reply = await client.request('GET', `${repository}/pulls/${number}/reviews?limit=${PER_PAGE}&page=${page}`);
    const before = reviews.size;
    for (const review of client.parse(reply, listOf(REVIEW))) reviews.set(review.id, review);
    const total = Number(reply.headers.get('x-total-count') ?? Infinity);
    if (reviews.size === before || reviews.size >= total) return [...reviews.values()];
  }
}

export function postedReviews(reviews: GiteaReview[], self: number): PostedReview[] {
  return reviews.flatMap((review) => {
    const verdict = VERDICTS[review.state];
    if (!verdict) return [];
    const post = postOf({ ...review, created_at: review.submitted_at }, self);
    return { ...post, verdict: review.dismissed ? 'dismissed' : verdict, commit: review.commit_id };
  });
}

/** As `postedReviews`, but with their order, and with the requests for changes that were only followed by another. */
async function reviewsAsGiven(
  client: Client,
  repository: string,
  number: number,
  reviews: GiteaReview[],
  self: number,
): Promise<PostedReview[]> {
  if (!reviews.some(({ dismissed, comments_count }) => dismissed || comments_count > 0))
    return postedReviews(reviews, self);
  const timeline = await timelineOf(client, repository, number);
  const requests = reviews.filter(({ state }) => state === 'REQUEST_CHANGES');
  const isOnlyFollowed = (review: GiteaReview): boolean =>
    requests.includes(review) &&
    !timeline.dismissed.has(review.id) &&
    requests.some(({ id, user }) => id > review.id && user?.id === review.user?.id);
  const given = reviews.map((review) => (isOnlyFollowed(review) ? { ...review, dismissed: false } : review));
  return postedReviews(given, self).map((review) => ({
    ...review,
    order: timeline.published.get(Number(review.id)) ?? 0,
  }));
}

export async function discussionOf(
  client: Client,
  repository: string,
  number: number,
  self: number,
): Promise<Discussion> {
  const reviews = await reviewsOf(client, repository, number);
  const threads = new Map<string, PostedThread>();
  const resolved = new Set<PostedThread>();
  for (const review of reviews.filter(({ state, comments_count }) => state in VERDICTS && comments_count > 0)) {
    const comments = await client.get(
      `${repository}/pulls/${number}/reviews/${review.id}/comments`,
      listOf(LINE_COMMENT),
    );
    const byPlace = new Map<string, PostedThread>();
    for (const comment of comments.sort((one, other) => one.id - other.id)) {
      const post = { ...postOf(comment, self), order: comment.id };
      const place = `${comment.position} ${comment.original_position} ${comment.path}`;
      const answered = post.isOwn ? IN_THREAD.exec(post.body)?.[1] : undefined;
      const thread = threads.get(answered ?? '') ??
        byPlace.get(place) ?? {
          id: post.id,
          path: comment.path,
          line: comment.position || null,
          oldLine: comment.original_position,
          commit: review.commit_id,
          posts: [],
        };
      thread.posts.push(answered ? { ...post, body: post.body.replace(IN_THREAD, '') } : post);
      threads.set(thread.id, thread);
      byPlace.set(place, thread);
      if (comment.resolver) resolved.add(thread);
    }
  }
  for (const { posts } of threads.values()) posts.sort((one, other) => Number(one.id) - Number(other.id));
  const comments = await client.list(`${repository}/issues/${number}/comments`, listOf(COMMENT));
  return {
    reviews: await reviewsAsGiven(client, repository, number, reviews, self),
    threads: [...threads.values()].filter((thread) => !resolved.has(thread)),
    posts: comments.map((comment) => postOf(comment, self)),
  };
}

export async function replyTo(
  client: Client,
  repository: string,
  { number, self }: { number: number; self: number },
  thread: PostedThread,
  text: string,
): Promise<void> {
  const reviews = await reviewsOf(client, repository, number);
  if (
    reviews.some(({ state, user, comments_count }) => state === 'PENDING' && user?.id === self && comments_count > 0)
  ) {
    throw refused('forge-refused', `a reply on #${number} would also publish the draft review of the token's account`, {
      hint: 'submit or delete that review',
    });
  }
  const comment = {
    path: thread.path,
    new_position: thread.line ?? 0,
    old_position: thread.oldLine,
    body: `<!-- git-handoff thread ${thread.id} -->\n\n${text}`,
  };
  const review = { event: 'COMMENT', commit_id: thread.commit ?? undefined, comments: [comment] };
  await client.request('POST', `${repository}/pulls/${number}/reviews`, review);
}

function postOf({ id, user, body, created_at, html_url }: z.infer<typeof COMMENT>, self: number): Post {
  // A deleted account and the account of workflows have ids below zero.
  const account = { login: user?.login ?? 'ghost', id: user && user.id > 0 ? String(user.id) : null };
  return { id: String(id), account, isOwn: user?.id === self, body, createdAt: created_at, url: html_url || null };
}
