// Where the policy lists hosts, a confined program has no network of its own, and reaches those through a proxy.
import type { Environment } from '../git/git.js';

export interface Network {
  /** Each is a name, `*.name` or an address, with or without a port. Empty means all. */
  hosts: string[];
  /** The proxy's socket or port. */
  address: string;
  /** The hosts that the proxy has refused so far. */
  refused: Set<string>;
  close(): void;
}

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '::1'];
const LOOPBACK_PORT = /^(localhost|127(?:\.\d+){3}):(\d+)$/;

/**
 * Pairs of socat's addresses: the way to the proxy, and one for each listed port of this machine. Those ports answer at their
 * own address inside, so that any client reaches them, and a test's own servers are still reached directly.
 */
export function bridgesFor({ hosts, address }: Pick<Network, 'hosts' | 'address'>, proxyPort: number): string[][] {
  const listen = (host: string, port: string | number): string => `TCP4-LISTEN:${port},bind=${host},fork,reuseaddr`;
  const bridges = new Map([[listen('127.0.0.1', proxyPort), `UNIX-CONNECT:"${address}"`]]);
  for (const entry of hosts) {
    const [, host, port] = LOOPBACK_PORT.exec(entry) ?? [];
    if (!host || !isBridged(entry)) continue;
    const own = host === 'localhost' ? '127.0.0.1' : host;
    bridges.set(listen(own, Number(port)), `PROXY:127.0.0.1:${host}:${port},proxyport=${proxyPort}`);
  }
  return [...bridges];
}

export function proxyVariables(hosts: string[], port: number, env: Environment): Environment {
  const url = `http://127.0.0.1:${port}`;
  // A loopback name that is listed and has no bridge means this machine, and not the sandbox.
  const byProxy = hosts.filter((entry) => !isBridged(entry)).map((entry) => entry.replace(/:\d+$|[[\]]/g, ''));
  const direct = LOOPBACK_NAMES.filter((name) => !byProxy.includes(name)).join(',');
  const forJava = ['http', 'https'].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`);
  const withJava = (options = ''): string => [options, ...forJava].join(' ').trim();
  const variables: Environment = {
    NODE_USE_ENV_PROXY: '1',
    GRADLE_OPTS: withJava(env.GRADLE_OPTS),
    MAVEN_OPTS: `${withJava(env.MAVEN_OPTS)} -Daether.connector.http.useSystemProperties=true`,
  };
  for (const [name, value] of Object.entries({ HTTP_PROXY: url, HTTPS_PROXY: url, ALL_PROXY: url, NO_PROXY: direct })) {
    variables[name] = value;
    variables[name.toLowerCase()] = value;
  }
  return variables;
}

/** Nothing inside has the right to listen on a port below 1024. */
function isBridged(entry: string): boolean {
  return Number(LOOPBACK_PORT.exec(entry)?.[2]) >= 1024;
}
