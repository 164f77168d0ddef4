// GitHub's GraphQL, which tells of failure in a reply whose status is 200.
import { z } from 'zod';
import { refused } from '../../errors.js';
import type { Client } from '../client.js';
import { listOf } from '../common.js';
import { oneLine, unreachable } from '../failures.js';

const ERRORS = z.object({
  errors: listOf(
    z.object({ type: z.string().optional(), message: z.string(), path: listOf(z.union([z.string(), z.number()])) }),
  ),
});

export type Query = <T>(text: string, variables: Record<string, unknown>, shape: z.ZodType<T>) => Promise<T>;

/** `common` is added to the variables of each query that declares them. */
export function graphql(client: Client, common: { owner: string; name: string }): Query {
  return async (query, variables, shape) => {
    const all = query.includes('$owner') ? { ...common, ...variables } : variables;
    const reply = await client.request('POST', '/graphql', { query, variables: all }, query.startsWith('mutation'));
    // Something that the repository lacks is null in the data, which the caller's shape may allow.
    const error = client
      .parse(reply, ERRORS)
      .errors.find(({ type, path }) => !(type === 'NOT_FOUND' && path.length > 1));
    if (!error) return client.parse(reply, z.object({ data: shape })).data;
    const reason = oneLine(error.message);
    const message = `${reply.request} failed: ${reason}`;
    if (error.type?.startsWith('RATE_LIMIT')) throw client.pause(reply);
    if (['FORBIDDEN', 'INSUFFICIENT_SCOPES', 'NOT_FOUND'].includes(error.type ?? '')) {
      const hint = 'the token needs write access to the repository and its pull requests';
      throw refused('forge-forbidden', message, { data: { reason }, hint });
    }
    throw error.type === 'UNPROCESSABLE'
      ? refused('forge-refused', message, { data: { reason } })
      : unreachable(message);
  };
}

/** A query on the repository. `variables` declares those that `fields` uses, each after a comma. */
export function onRepository(fields: string, variables = ''): string {
  return `query($owner: String!, $name: String!${variables}) { repository(owner: $owner, name: $name) { ${fields} } }`;
}
