// Finds a project's API. In `example.com/a/b/c`, `a` may be a group, or the path at which GitLab is served.
import { z } from 'zod';
import type { Client } from '../client.js';
import { TEXT } from '../common.js';
import { hasCode } from '../failures.js';

export const PROJECT = z.object({
  id: z.number(),
  path_with_namespace: z.string(),
  default_branch: TEXT,
  archived: z.boolean().optional(),
  merge_requests_access_level: z.string().optional(),
  merge_trains_enabled: z.boolean().nullish(),
  squash_option: z.string().optional(),
  only_allow_merge_if_pipeline_succeeds: z.boolean().nullish(),
  only_allow_merge_if_all_discussions_are_resolved: z.boolean().nullish(),
});

export interface ProjectPaths {
  api: string;
  /** By its id, which outlasts a renaming. */
  project: string;
}

export async function findProject(client: Client, page: URL): Promise<ProjectPaths> {
  const segments = page.pathname.split('/').slice(1);
  let firstFailure: unknown;
  for (let depth = 0; depth <= segments.length - 2; depth++) {
    const api = ['', ...segments.slice(0, depth), 'api/v4'].join('/');
    try {
      const { id } = await client.get(`${api}/projects/${segments.slice(depth).join('%2F')}`, PROJECT);
      return { api, project: `${api}/projects/${id}` };
    } catch (error) {
      // Whatever else is served at a wrong path answers with a 404, a redirect or a page of its own.
      const isWrongPath =
        hasCode(error, 'forge-forbidden', 'forge-refused', 'forge-unreachable') && Number(error.data.status) < 500;
      if (!isWrongPath) throw error;
      firstFailure ??= error;
    }
  }
  throw firstFailure;
}
