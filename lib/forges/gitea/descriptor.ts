// Gitea, and Forgejo, which began as a copy of it and has the same calls.
import { splitPage } from '../common.js';
import type { Descriptor } from '../descriptor.js';
import { openGitea } from './api.js';

export const GITEA: Descriptor = {
  kind: 'gitea',
  name: 'Gitea',
  publicHosts: /^gitea\.com$/,
  likelyHosts: /^gitea\./,
  apiUrl: (page) => `${splitPage(page).root}/api/v1`,
  headers: { accept: 'application/json' },
  pace: () => ({ writeMs: 0, mergeMs: 0 }),
  tokenVariables: (env) => [{ name: 'GITEA_TOKEN', host: env.GITEA_SERVER_URL }],
  takesPassword: true,
  loginHint: ({ origin }) => `set GITEA_TOKEN and GITEA_SERVER_URL=${origin}, or give git's credential helper a token`,
  issuePath: /^\/issues\/(\d+)\/?$/,
  open: openGitea,
};

export const FORGEJO: Descriptor = {
  ...GITEA,
  kind: 'forgejo',
  name: 'Forgejo',
  publicHosts: /^codeberg\.org$/,
  likelyHosts: /^forgejo\./,
  tokenVariables: (env, page) => [
    { name: 'FORGEJO_TOKEN', host: env.FORGEJO_SERVER_URL },
    ...GITEA.tokenVariables(env, page),
  ],
  loginHint: ({ origin }) =>
    `set FORGEJO_TOKEN and FORGEJO_SERVER_URL=${origin}, or give git's credential helper a token`,
};
