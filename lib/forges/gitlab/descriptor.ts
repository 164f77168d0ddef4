import type { Descriptor } from '../descriptor.js';
import { openGitLab } from './api.js';

export const GITLAB: Descriptor = {
  kind: 'gitlab',
  name: 'GitLab',
  publicHosts: /^gitlab\.com$/,
  likelyHosts: /^gitlab\./,
  apiUrl: (page) => page.origin,
  headers: { accept: 'application/json' },
  pace: () => ({ writeMs: 1000, mergeMs: 0 }),
  tokenVariables(env) {
    const host = env.GITLAB_HOST || env.GITLAB_URI || env.GL_HOST || env.CI_SERVER_URL || 'gitlab.com';
    return ['GITLAB_TOKEN', 'GITLAB_ACCESS_TOKEN'].map((name) => ({ name, host }));
  },
  tokenCommand: (host) => ['glab', 'config', 'get', 'token', '--host', host],
  takesPassword: false,
  loginHint({ host }) {
    if (host === 'gitlab.com') return "run 'glab auth login', or set GITLAB_TOKEN";
    return `run 'glab auth login --hostname ${host}', or set GITLAB_TOKEN and GITLAB_HOST=${host}`;
  },
  issuePath: /^(?:\/-)?\/(?:issues|work_items)\/(\d+)\/?$/,
  open: openGitLab,
};
