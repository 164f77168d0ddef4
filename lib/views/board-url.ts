/** Where each kind of host shows a commit's files, by a name that such hosts go by. */
const HOSTS: [name: RegExp, path: string][] = [
  [/(^|\.)github\.|\.ghe\.com$|^git\.sr\.ht$/, 'tree'],
  [/(^|\.)gitlab\./, '-/tree'],
  [/(^|\.)(gitea|forgejo)\.|^codeberg\.org$/, 'src/commit'],
  [/^bitbucket\.org$/, 'src'],
];

/** The host's page for a ledger commit, or null for a host that we cannot tell. It never holds credentials. */
export function boardUrlAt(remoteUrl: string, commit: string): string | null {
  const scpLike = /^(?:[^/]*@)?([^/:@]+):(?!\/\/)\/?(.*)$/.exec(remoteUrl);
  const url = URL.parse(scpLike ? `ssh://${scpLike[1]}/${scpLike[2]}` : remoteUrl);
  const path = url && HOSTS.find(([name]) => name.test(url.hostname.toLowerCase()))?.[1];
  // An alias from ~/.ssh/config, such as github.com-work, is no address.
  if (!url || !path || !/\.[a-z]+$/i.test(url.hostname)) return null;
  // The port and the `ssh.` name of an SSH address are not those of the web pages.
  const origin = /^https?:$/.test(url.protocol) ? url.origin : `https://${url.hostname.replace(/^(alt)?ssh\./, '')}`;
  return `${origin}${url.pathname.replace(/(\.git)?\/*$/, '')}/${path}/${commit}`;
}

/** `template` is the setting handoff.boardUrl, in which `{commit}` stands for the commit. */
export function boardUrlFrom(template: string, commit: string): string | null {
  const url = URL.parse(template.replaceAll('{commit}', commit));
  return url && /^https?:$/.test(url.protocol) ? `${url.origin}${url.pathname}${url.search}` : null;
}
