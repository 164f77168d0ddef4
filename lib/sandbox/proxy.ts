// sandbox-runtime's proxy, one for each sandbox, in this process. It is large, so only a limited network loads this file.
import { once } from 'node:events';
import type { AddressInfo, Socket } from 'node:net';
import { matchesDomainPatternWithPort } from '@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js';
import { createHttpProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js';
import {
  canonicalizeHost,
  isValidHost,
  resolveParentProxy,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
import { createResolvedAddressGuard } from '@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js';
import type { Environment } from '../git/git.js';
import type { Network } from './network.js';

/** So many refused hosts are remembered for the advice. */
const MOST_REFUSED = 20;

/** Listens on `socket`, or without one on a port of loopback. A proxy that `env` names is used for the way out. */
export async function startProxy(hosts: string[], env: Environment, socket?: string): Promise<Network> {
  const refused = new Set<string>();
  const guard = createResolvedAddressGuard({ allowedDomains: hosts });
  const http = env.HTTP_PROXY ?? env.http_proxy ?? '';
  const server = createHttpProxyServer({
    filter(port, given) {
      const host = isValidHost(given) && canonicalizeHost(given);
      if (!host) return false;
      if (hosts.length === 0 || hosts.some((pattern) => matchesDomainPatternWithPort(host, port, pattern))) return true;
      if (refused.size < MOST_REFUSED) refused.add(port === 80 || port === 443 ? host : `${host}:${port}`);
      return false;
    },
    // A listed name must not lead to a service of this machine.
    lookupFor: (port) => guard.lookupFor(port),
    parentProxy: resolveParentProxy({
      http,
      https: env.HTTPS_PROXY ?? env.https_proxy ?? http,
      noProxy: env.NO_PROXY ?? env.no_proxy ?? '',
    }),
  });
  const connections = new Set<Socket>();
  server.on('connection', (connection: Socket) => {
    connections.add(connection);
    connection.on('close', () => connections.delete(connection));
  });
  await once(server.listen(socket ? { path: socket } : { host: '127.0.0.1', port: 0 }), 'listening');
  return {
    hosts,
    address: socket ?? String((server.address() as AddressInfo).port),
    refused,
    close(): void {
      server.close();
      for (const connection of connections) connection.destroy();
    },
  };
}
