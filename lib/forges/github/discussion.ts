// Reviews, threads and comments. Only GraphQL tells whether a thread is resolved.
import { z } from 'zod';
import { COMMIT, listOf } from '../common.js';
import type { Discussion, Post, PostedReview, PostedThread } from '../descriptor.js';
import { onRepository, type Query } from './graphql.js';

const PAGE_INFO = 'pageInfo { hasNextPage endCursor }';
const POST_FIELDS = 'fullDatabaseId author { __typename login } viewerDidAuthor body createdAt url';
const THREAD_POSTS = `${PAGE_INFO} nodes { ${POST_FIELDS} state originalCommit { oid } pullRequestReview { fullDatabaseId } }`;

const POST = z.object({
  fullDatabaseId: z.coerce.string(),
  author: z.object({ __typename: z.string(), login: z.string() }).nullable(),
  viewerDidAuthor: z.boolean(),
  body: z.string(),
  createdAt: z.string(),
  url: z.string(),
});
const OID = z.object({ oid: COMMIT }).nullable();
const REVIEW = POST.extend({ state: z.string(), submittedAt: z.string().nullable(), commit: OID });
const THREAD_POST = POST.extend({
  state: z.string(),
  originalCommit: OID,
  pullRequestReview: POST.pick({ fullDatabaseId: true }).nullable(),
});
const THREAD = z.object({
  id: z.string(),
  isResolved: z.boolean(),
  path: z.string(),
  line: z.number().nullable(),
  originalLine: z.number().nullable(),
  diffSide: z.string(),
  comments: pageOf(THREAD_POST),
});

const VERDICTS: Record<string, PostedReview['verdict']> = {
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'changes-requested',
  COMMENTED: 'commented',
  DISMISSED: 'dismissed',
};

interface Page<T> {
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
  nodes: T[];
}

export async function discussionOf(query: Query, number: number): Promise<Discussion> {
  const list = <T>(connection: string, fields: string, node: z.ZodType<T>): Promise<T[]> => {
    const page = `page: ${connection}(first: 100, after: $after) { ${PAGE_INFO} nodes { ${fields} } }`;
    const text = onRepository(`pullRequest(number: $number) { ${page} }`, ', $number: Int!, $after: String');
    const shape = z.object({ repository: z.object({ pullRequest: z.object({ page: pageOf(node) }) }) });
    return allPages(async (after) => (await query(text, { number, after }, shape)).repository.pullRequest.page);
  };
  const reviews = await list('reviews', `${POST_FIELDS} state submittedAt commit { oid }`, REVIEW);
  const threadFields = `id isResolved path line originalLine diffSide comments(first: 50) { ${THREAD_POSTS} }`;
  const threads: PostedThread[] = [];
  for (const thread of await list('reviewThreads', threadFields, THREAD)) {
    if (!thread.isResolved) threads.push(await wholeThread(query, thread));
  }
  return {
    reviews: reviews.flatMap((review) => {
      const verdict = VERDICTS[review.state];
      const createdAt = review.submittedAt ?? review.createdAt;
      const order = Number(review.fullDatabaseId);
      return verdict ? { ...postOf(review), createdAt, order, verdict, commit: review.commit?.oid ?? null } : [];
    }),
    threads: threads.filter(({ posts }) => posts.length > 0),
    posts: (await list('comments', POST_FIELDS, POST)).map(postOf),
  };
}

async function wholeThread(query: Query, thread: z.infer<typeof THREAD>): Promise<PostedThread> {
  const text = `query($id: ID!, $after: String) { node(id: $id) {
    ... on PullRequestReviewThread { comments(first: 100, after: $after) { ${THREAD_POSTS} } }
  } }`;
  const shape = z.object({ node: z.object({ comments: pageOf(THREAD_POST) }) });
  const all = await allPages(async (after) =>
    after === null ? thread.comments : (await query(text, { id: thread.id, after }, shape)).node.comments,
  );
  // The token's owner sees their own drafts.
  const posts = all.filter(({ state }) => state !== 'PENDING');
  return {
    id: thread.id,
    path: thread.path,
    line: thread.diffSide === 'LEFT' ? null : (thread.line ?? thread.originalLine),
    commit: posts[0]?.originalCommit?.oid ?? null,
    // Each comment comes with a review, whose id orders it more finely than a time in seconds.
    posts: posts.map((post) => ({
      ...postOf(post),
      order: Number(post.pullRequestReview?.fullDatabaseId ?? Infinity),
    })),
  };
}

function postOf({ fullDatabaseId, author, viewerDidAuthor, body, createdAt, url }: z.infer<typeof POST>): Post {
  // An app's name may also be the login of a person, whose rights are not the app's.
  const isPerson = author?.__typename === 'User';
  const login = author?.__typename === 'Bot' ? `${author.login}[bot]` : (author?.login ?? 'ghost');
  return {
    id: fullDatabaseId,
    account: { login, id: isPerson ? login : null },
    isOwn: viewerDidAuthor,
    body,
    createdAt,
    url,
  };
}

function pageOf<T>(node: z.ZodType<T>): z.ZodType<Page<T>> {
  return z.object({
    pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
    nodes: listOf(node),
  });
}

async function allPages<T>(read: (after: string | null) => Promise<Page<T>>): Promise<T[]> {
  const all: T[] = [];
  for (let after: string | null = null; ; ) {
    const { pageInfo, nodes }: Page<T> = await read(after);
    all.push(...nodes);
    if (!pageInfo.hasNextPage || pageInfo.endCursor === after) return all;
    after = pageInfo.endCursor;
  }
}
