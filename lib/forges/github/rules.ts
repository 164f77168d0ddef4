// A branch's rules, which come from two systems: rulesets, and the older branch protection.
import { z } from 'zod';
import { type Client, unless } from '../client.js';
import { approvalsPhrase, branchPath, checkPhrases, listOf, phrases } from '../common.js';
import type { Protection } from '../forge.js';
import { onRepository, type Query } from './graphql.js';

const RULE = z.object({
  type: z.string(),
  ruleset_id: z.number().optional(),
  parameters: z
    .object({
      required_approving_review_count: z.number().optional(),
      required_review_thread_resolution: z.boolean().optional(),
      required_status_checks: listOf(z.object({ context: z.string() })),
      allowed_merge_methods: z.array(z.string()).optional(),
    })
    .optional(),
});

const SETTINGS_QUERY = onRepository(
  `viewerPermission viewerDefaultMergeMethod squashMergeAllowed mergeCommitAllowed rebaseMergeAllowed
  ref(qualifiedName: $ref) { refUpdateRule {
    viewerCanPush requiredApprovingReviewCount requiredStatusCheckContexts
    requiresSignatures requiresLinearHistory requiresConversationResolution
  } }`,
  ', $ref: String!',
);

const SETTINGS = z.object({
  viewerPermission: z.string().nullable(),
  viewerDefaultMergeMethod: z.string(),
  squashMergeAllowed: z.boolean(),
  mergeCommitAllowed: z.boolean(),
  rebaseMergeAllowed: z.boolean(),
  ref: z
    .object({
      refUpdateRule: z
        .object({
          viewerCanPush: z.boolean(),
          requiredApprovingReviewCount: z.number().nullable(),
          requiredStatusCheckContexts: listOf(z.string()),
          requiresSignatures: z.boolean(),
          requiresLinearHistory: z.boolean(),
          requiresConversationResolution: z.boolean(),
        })
        .nullable(),
    })
    .nullable(),
});

/** The rules that no new commit can meet by a plain push. */
const BARS_A_PUSH = [
  'update',
  'pull_request',
  'required_status_checks',
  'merge_queue',
  'required_deployments',
  'workflows',
];

export interface BranchRules {
  settings: z.infer<typeof SETTINGS>;
  rules: z.infer<typeof RULE>[];
}

export async function rulesOf(client: Client, query: Query, repository: string, branch: string): Promise<BranchRules> {
  const reply = await query(SETTINGS_QUERY, { ref: `refs/heads/${branch}` }, z.object({ repository: SETTINGS }));
  // A private repository on the free plan has no rulesets, and answers 403.
  const path = `${repository}/rules/branches/${branchPath(branch)}?per_page=100`;
  return { settings: reply.repository, rules: (await unless([403, 404], client.list(path, listOf(RULE)))) ?? [] };
}

export async function protectionOf(
  client: Client,
  repository: string,
  { settings, rules }: BranchRules,
): Promise<Protection> {
  const older = settings.ref?.refUpdateRule;
  const has = (type: string): boolean => rules.some((rule) => rule.type === type);
  const parameters = rules.flatMap((rule) => rule.parameters ?? []);
  const approvals = parameters.map((given) => given.required_approving_review_count ?? 0);
  const checks = parameters.flatMap((given) => given.required_status_checks.map(({ context }) => context));

  let mayPush: boolean | null = older?.viewerCanPush !== false && !/READ|TRIAGE/.test(settings.viewerPermission ?? '');
  // `viewerCanPush` speaks only of who may push. Whether an administrator is also held to the other rules is not shown.
  const needsMore =
    older && (older.requiredApprovingReviewCount !== null || older.requiredStatusCheckContexts.length > 0);
  if (mayPush && needsMore) mayPush = settings.viewerPermission === 'ADMIN' ? null : false;
  for (const id of new Set(rules.filter(({ type }) => BARS_A_PUSH.includes(type)).map((rule) => rule.ruleset_id))) {
    const shape = z.object({ current_user_can_bypass: z.string().optional() });
    const ruleset = await unless([403, 404], client.get(`${repository}/rulesets/${id}`, shape));
    if (!['always', 'exempt'].includes(ruleset?.current_user_can_bypass ?? '')) mayPush = false;
  }
  return {
    isProtected: Boolean(older) || rules.length > 0,
    mayPush,
    rules: phrases(
      [has('pull_request') || typeof older?.requiredApprovingReviewCount === 'number', 'a pull request'],
      approvalsPhrase(Math.max(older?.requiredApprovingReviewCount ?? 0, ...approvals)),
      ...checkPhrases([...(older?.requiredStatusCheckContexts ?? []), ...checks]),
      [
        older?.requiresConversationResolution || parameters.some((given) => given.required_review_thread_resolution),
        'resolved threads',
      ],
      [older?.requiresSignatures || has('required_signatures'), 'signed commits'],
      [older?.requiresLinearHistory || has('required_linear_history'), 'a linear history'],
      [has('merge_queue'), 'the merge queue'],
    ),
  };
}

/** The method that the host would offer this account first, of those that the repository and the branch allow. */
export function mergeMethodOf({ settings, rules }: BranchRules): string | undefined {
  const isLinear =
    settings.ref?.refUpdateRule?.requiresLinearHistory || rules.some(({ type }) => type === 'required_linear_history');
  const allowed = phrases(
    [settings.squashMergeAllowed, 'squash'],
    [settings.mergeCommitAllowed && !isLinear, 'merge'],
    [settings.rebaseMergeAllowed, 'rebase'],
  ).filter((method) => rules.every(({ parameters }) => parameters?.allowed_merge_methods?.includes(method) ?? true));
  return allowed.find((method) => method === settings.viewerDefaultMergeMethod.toLowerCase()) ?? allowed[0];
}
