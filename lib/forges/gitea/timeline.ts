// What only a pull request's timeline tells of its reviews. In their own list, a review has the time at which its draft was
// begun, and one that its author has followed with another is marked as dismissed.
import { z } from 'zod';
import type { Client } from '../client.js';
import { listOf } from '../common.js';

const EVENT = z.object({ id: z.number(), type: z.string(), review_id: z.number().nullish() });

export interface Timeline {
  /** By review, the id of the event that published it. Events and line comments are numbered in one series. */
  published: Map<number, number>;
  /** The reviews that a person has dismissed. */
  dismissed: Set<number>;
}

/** This list has no `Link` header and no true total, so it is read until a page brings nothing new. */
export async function timelineOf(client: Client, repository: string, number: number): Promise<Timeline> {
  const timeline: Timeline = { published: new Map(), dismissed: new Set() };
  const seen = new Set<number>();
  for (let page = 1; ; page++) {
    const events = await client.get(`${repository}/issues/${number}/timeline?limit=50&page=${page}`, listOf(EVENT));
    if (events.every(({ id }) => seen.has(id))) return timeline;
    for (const { id, type, review_id } of events) {
      seen.add(id);
      if (review_id && type === 'review') timeline.published.set(review_id, id);
      if (review_id && type === 'dismiss_review') timeline.dismissed.add(review_id);
    }
  }
}
