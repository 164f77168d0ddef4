import { splitPage } from '../common.js';
import type { Descriptor } from '../descriptor.js';
import { openGitHub } from './api.js';

/** What GitHub runs itself. Any other host is an Enterprise Server. */
const CLOUD = /^github\.com$|\.ghe\.com$/;

export const GITHUB: Descriptor = {
  kind: 'github',
  name: 'GitHub',
  publicHosts: CLOUD,
  likelyHosts: /^(github|ghe)\./,
  apiUrl: (page) => (CLOUD.test(page.hostname) ? `https://api.${page.host}` : `${splitPage(page).root}/api`),
  headers: { accept: 'application/vnd.github+json', 'x-github-api-version': '2022-11-28' },
  pace: (page) => ({ writeMs: 1000, mergeMs: CLOUD.test(page.hostname) ? 60_000 : 0 }),
  tokenVariables(env, page) {
    const isCloud = CLOUD.test(page.hostname);
    // In a workflow these belong to the server that runs it, which may be any.
    const host = env.GITHUB_SERVER_URL || (env.GH_HOST?.endsWith('.ghe.com') ? env.GH_HOST : 'github.com');
    const enterprise = isCloud ? [] : ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'];
    return [
      ...enterprise.map((name) => ({ name, host: env.GH_HOST })),
      ...['GH_TOKEN', 'GITHUB_TOKEN'].map((name) => ({ name, host })),
    ];
  },
  tokenCommand: (host) => ['gh', 'auth', 'token', '--hostname', host],
  takesPassword: false,
  loginHint({ host, hostname }) {
    if (host === 'github.com') return "run 'gh auth login', or set GH_TOKEN";
    const variable = CLOUD.test(hostname) ? 'GH_TOKEN' : 'GH_ENTERPRISE_TOKEN';
    return `run 'gh auth login --hostname ${host}', or set ${variable} and GH_HOST=${host}`;
  },
  issuePath: /^\/issues\/(\d+)\/?$/,
  open: (client, page) => openGitHub(client, page, CLOUD.test(page.hostname) ? '' : '/v3'),
};
