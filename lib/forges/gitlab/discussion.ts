// GitLab has no review as such. A verdict is the state of a reviewer, and a note by the system tells when it was given.
import { z } from 'zod';
import { type Client, unless } from '../client.js';
import { COMMIT_IF_ANY, listOf } from '../common.js';
import type { Discussion, Post, PostedReview, PostedThread } from '../descriptor.js';

export const USER = z.object({ id: z.number(), username: z.string() });
const NOTE = z.object({
  id: z.number(),
  body: z.string(),
  author: USER,
  created_at: z.string(),
  system: z.boolean(),
  internal: z.boolean().nullish(),
  resolvable: z.boolean(),
  resolved: z.boolean().nullish(),
  position: z
    .object({ head_sha: COMMIT_IF_ANY, new_path: z.string().nullish(), new_line: z.number().nullish() })
    .nullish(),
});
const DISCUSSION = z.object({ id: z.string(), individual_note: z.boolean(), notes: listOf(NOTE) });
const REVIEWER = z.object({ user: USER, state: z.string(), created_at: z.string() });
const APPROVALS = z.object({ approved_by: listOf(z.object({ user: USER })) });
/** A version that was made while the branch was missing has no head. */
const VERSION = z.object({ head_commit_sha: COMMIT_IF_ANY, created_at: z.string() });

const SYSTEM_NOTES = { approved: /^approved this merge request/, 'changes-requested': /^requested changes/ };

type Note = z.infer<typeof NOTE>;

/** `path` is the merge request's in the API, `url` its page, and `self` the id of the token's account. */
export async function discussionOf(client: Client, path: string, url: string, self: number): Promise<Discussion> {
  const postOf = ({ id, author, body, created_at }: Pick<Note, 'id' | 'author' | 'body' | 'created_at'>): Post => ({
    id: String(id),
    account: { login: author.username, id: String(author.id) },
    isOwn: author.id === self,
    body,
    createdAt: created_at,
    url: `${url}#note_${id}`,
  });
  const discussions = await client.list(`${path}/discussions?per_page=100`, listOf(DISCUSSION));
  const threads: PostedThread[] = [];
  const posts: Post[] = [];
  for (const { id, individual_note, notes } of discussions) {
    // An agent might repeat an internal note in public.
    const said = notes.filter(({ system, internal }) => !system && !internal);
    const position = said[0]?.position;
    if (individual_note) posts.push(...said.map(postOf));
    else if (said.some(({ resolvable, resolved }) => resolvable && !resolved)) {
      threads.push({
        id,
        path: position?.new_path ?? null,
        line: position?.new_line ?? null,
        commit: position?.head_sha ?? null,
        posts: said.map(postOf),
      });
    }
    // A plain comment becomes a thread once someone replies to it. Ours must still be found when that is resolved.
    else if (said[0]?.author.id === self && !position) posts.push(postOf(said[0]));
  }

  const reviewers = await client.list(`${path}/reviewers?per_page=100`, listOf(REVIEWER));
  const approvals = await unless([403, 404], client.get(`${path}/approvals`, APPROVALS));
  const verdicts = [
    ...(approvals?.approved_by ?? []).map(({ user }) => ({ user, verdict: 'approved' as const })),
    ...reviewers
      .filter(({ state }) => state === 'requested_changes')
      .map(({ user }) => ({ user, verdict: 'changes-requested' as const })),
  ];
  const versions = verdicts.length > 0 ? await client.list(`${path}/versions?per_page=100`, listOf(VERSION)) : [];
  const systemNotes = discussions.flatMap(({ notes }) => notes).filter(({ system }) => system);
  const reviews = verdicts.map(({ user, verdict }): PostedReview => {
    const note = systemNotes.findLast(({ author, body }) => author.id === user.id && SYSTEM_NOTES[verdict].test(body));
    if (note) return { ...postOf(note), body: '', verdict, commit: headAt(versions, note.created_at) };
    const since = reviewers.find((reviewer) => reviewer.user.id === user.id)?.created_at ?? new Date(0).toISOString();
    const post = postOf({ id: 0, author: user, body: '', created_at: since });
    return { ...post, id: `${verdict}-${user.id}`, url, verdict, commit: null };
  });
  reviews.sort((one, other) => Date.parse(one.createdAt) - Date.parse(other.createdAt));
  return { reviews, threads, posts };
}

/** `versions` has the newest first. */
function headAt(versions: z.infer<typeof VERSION>[], time: string): string | null {
  return versions.find(({ created_at }) => Date.parse(created_at) <= Date.parse(time))?.head_commit_sha ?? null;
}
