// From a remote to its host's API. Load this file with `import()`, as most commands never need it.
import type { Repository } from '../git/repository.js';
import { descriptorFor, parseForgeUrl, parseKind, parseRemote, publicHostOf, type RemoteAddress } from './address.js';
import { askProgram } from './ask-program.js';
import { Client, type ClientOptions, SYSTEM_CLOCK } from './client.js';
import type { Connection } from './forge.js';
import { SafeForge } from './safe-forge.js';
import { findToken } from './token.js';
import { Unanswered } from './unanswered.js';

export type ConnectOptions = Partial<Pick<ClientOptions, 'clock' | 'timeoutMs' | 'fetch'>>;

/** Sends no request. Keep the forge for as long as it is needed, as it holds the ETags and the pace of writes. */
export async function connectForge(
  repository: Repository,
  remote: string,
  options: ConnectOptions = {},
): Promise<Connection> {
  const { git, config } = repository;
  const kind = config.get('handoff.forge');
  const named = kind ? parseKind(kind) : undefined;
  if (named === 'none') return unknownHost('handoff.forge is none', 'unset it to have pull requests opened');

  const remoteUrl = await git.text(['ls-remote', '--get-url', '--end-of-options', remote]);
  const pages = await pagesOf(repository, remote, remoteUrl);
  const page = pages.find((candidate) => descriptorFor(candidate, named));
  const descriptor = page && descriptorFor(page, named);
  if (!page || !descriptor) {
    return pages[0]
      ? unknownHost(
          `cannot tell what kind of host ${pages[0].host} is`,
          "run 'git config handoff.forge KIND' with github, gitlab, gitea or forgejo",
        )
      : unknownHost(
          "the remote's address names no repository at a host",
          "if it has a web page, run 'git config handoff.forgeUrl URL'",
        );
  }

  const token = await findToken({
    git,
    descriptor,
    page,
    remoteUrl,
    isNamed: descriptor === named && !publicHostOf(page),
  });
  if (!token) {
    const message = `there is no token for ${descriptor.name} at ${page.host}`;
    return { forge: null, why: 'no-token', message, hint: descriptor.loginHint(page) };
  }
  const client = new Client({
    ...options,
    apiUrl: descriptor.apiUrl(page),
    token,
    headers: descriptor.headers,
    writeGapMs: descriptor.pace(page).writeMs,
    clock: options.clock ?? SYSTEM_CLOCK,
  });
  return { forge: new SafeForge(descriptor, client, page, token.source, new Unanswered(repository)) };
}

/** Where the repository's page may be, the likeliest first. `insteadOf` may expand a short name, or lead to a mirror. */
async function pagesOf({ git, config, remotes }: Repository, remote: string, remoteUrl: string): Promise<URL[]> {
  const forgeUrl = config.get('handoff.forgeurl');
  if (forgeUrl) return [parseForgeUrl(forgeUrl)];
  const used = parseRemote(remoteUrl);
  const written = parseRemote(remotes.get(remote)?.url ?? remote)?.page;
  const pages = used ? [await withoutAlias(used, git.env)] : [];
  return written?.hostname.includes('.') ? [...pages, written] : pages;
}

/** People with two accounts reach a host by a name that only their SSH configuration knows, such as `github-work`. */
async function withoutAlias({ page, isSsh }: RemoteAddress, env: Repository['git']['env']): Promise<URL> {
  if (!isSsh || publicHostOf(page)) return page;
  const settings = await askProgram(['ssh', '-G', '--', page.hostname], env);
  const hostname = /^hostname (\S+)/m.exec(settings ?? '')?.[1];
  const real = hostname && parseRemote(`ssh://${hostname}${page.pathname}`)?.page;
  return real && (publicHostOf(real) || !page.hostname.includes('.')) ? real : page;
}

function unknownHost(message: string, hint: string): Connection {
  return { forge: null, why: 'unknown-host', message, hint };
}
