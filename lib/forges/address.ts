// Works out a repository's page, and the kind of its host, from a remote's address.
import { invalid } from '../errors.js';
import type { Descriptor } from './descriptor.js';
import { FORGEJO, GITEA } from './gitea/descriptor.js';
import { GITHUB } from './github/descriptor.js';
import { GITLAB } from './gitlab/descriptor.js';

const DESCRIPTORS = [GITHUB, GITLAB, GITEA, FORGEJO];

/** The hosts that serve SSH on the port of HTTPS, and a second name for the same site. */
const SAME_SITE = /^(?:ssh|www)(?=\.github\.com$)\.|^(?:altssh|www)(?=\.gitlab\.com$)\./;

export interface RemoteAddress {
  /** Without a login, a final slash or `.git`. */
  page: URL;
  isSsh: boolean;
}

/** Null for a path, a remote helper, and an address too short to name an owner and a repository. */
export function parseRemote(address: string): RemoteAddress | null {
  const scpLike = /^(?:[^@/]+@)?(\[[^\]/]+\]|[^:/\\]{2,}):(?!\/\/|:)\/?(.*)$/.exec(address);
  const text = scpLike ? `ssh://${scpLike[1]}/${scpLike[2]}` : address;
  if (!URL.canParse(text)) return null;
  const url = new URL(text);
  const isWeb = /^https?:$/.test(url.protocol);
  const isSsh = /^(?:git\+)?ssh(?:\+git)?:$/.test(url.protocol);
  const segments = url.pathname
    .replace(/\.git\/*$/, '')
    .split('/')
    .filter(Boolean);
  if (!(isWeb || isSsh || url.protocol === 'git:') || segments.length < 2) return null;
  // The port of SSH says nothing about the port of the web.
  const origin = isWeb ? url.origin : `https://${url.hostname}`;
  if (!URL.canParse(origin)) return null;
  const page = new URL(`${origin}/${segments.join('/')}`);
  page.hostname = page.hostname.replace(SAME_SITE, '');
  if (publicHostOf(page) && page.port === '') page.protocol = 'https:';
  return { page, isSsh };
}

export function parseForgeUrl(value: string): URL {
  const page = /^https?:\/\//i.test(value) ? parseRemote(value)?.page : undefined;
  if (page) return page;
  throw invalid('invalid-config', "handoff.forgeUrl is not the address of a repository's page", {
    hint: "run 'git config handoff.forgeUrl https://git.example.com/owner/name'",
  });
}

/** The descriptor that `handoff.forge` names. */
export function parseKind(value: string): Descriptor | 'none' {
  const kind = value.toLowerCase();
  const named = kind === 'none' ? kind : DESCRIPTORS.find((descriptor) => descriptor.kind === kind);
  if (named) return named;
  throw invalid('invalid-config', `handoff.forge is ${JSON.stringify(value)}, which is no kind of host`, {
    hint: `set it to ${DESCRIPTORS.map((descriptor) => descriptor.kind).join(', ')} or none`,
  });
}

export function publicHostOf({ hostname }: URL): Descriptor | undefined {
  return DESCRIPTORS.find(({ publicHosts }) => publicHosts.test(hostname));
}

/** A public host is what it is, so that a global `handoff.forge` for a company's host does not spoil the others. */
export function descriptorFor(page: URL, named: Descriptor | undefined): Descriptor | undefined {
  return publicHostOf(page) ?? named ?? DESCRIPTORS.find(({ likelyHosts }) => likelyHosts.test(page.hostname));
}
