// Decides which secret variables a confined agent keeps, and which hosts it must reach.
import type { Environment } from '../../../git/git.js';
import { API_KEY } from '../../../launcher/environment.js';
import { literalPattern } from '../command-patterns.js';
import type { Needs } from './needs.js';

export interface Surroundings {
  env: Environment;
  allowApiKey: boolean;
  /** The text of the user's settings for the agent, and its options. */
  settings: string;
  /** The top-level names in its login file. */
  logins: string[];
}

/** Settings may name these for another purpose, such as an MCP server. They can push, so they are never a model's key. */
const GIT_HOST_TOKEN = /^(GH|GITHUB|GITLAB|GL|GITEA|FORGEJO|BITBUCKET)_/i;
const ADDRESS_SETTING = /(?:base_?url|endpoint)["']?\s*[:=]\s*\\?["']?(https?:\/\/[^\s"'\\]+)/gi;

export function exactly(name: string): RegExp {
  return new RegExp(`^${literalPattern(name)}$`);
}

/** `needs` is undefined for the user's own program. */
export function keptVariables(needs: Needs | undefined, { allowApiKey, settings }: Surroundings): RegExp[] {
  const logins = (needs?.loginVariables ?? []).map(exactly);
  if (!allowApiKey) return logins;
  const references = needs?.keyReferences ? [...settings.matchAll(needs.keyReferences)] : [];
  const named = references.flatMap(([, name = '']) => (GIT_HOST_TOKEN.test(name) ? [] : exactly(name)));
  return [...logins, API_KEY, ...(needs?.keyVariables ? [needs.keyVariables] : []), ...named];
}

export function providerHosts(needs: Needs, { env, allowApiKey, settings, logins }: Surroundings): string[] {
  const keys = Object.keys(env).filter((name) => allowApiKey && API_KEY.test(name));
  const inUse = [...logins, ...[...keys, ...(needs.loginVariables ?? [])].filter((name) => env[name])];
  const providers = Object.entries(needs.providers ?? {}).filter(([provider]) =>
    inUse.some((name) => name.toLowerCase().startsWith(provider)),
  );
  const addresses = [
    ...Object.entries(env).flatMap(([name, value]) => (needs.addressVariables?.test(name) && value) || []),
    ...[...settings.matchAll(ADDRESS_SETTING)].map(([, address = '']) => address),
  ];
  return [...new Set([...needs.hosts, ...providers.flatMap(([, hosts]) => hosts), ...addresses.flatMap(hostOf)])];
}

/** With its port, so that a provider on this machine opens no other port of it. */
function hostOf(address: string): string[] {
  if (!URL.canParse(address)) return [];
  const { hostname, port, protocol } = new URL(address);
  return hostname ? [`${hostname}:${port || (protocol === 'http:' ? 80 : 443)}`] : [];
}
