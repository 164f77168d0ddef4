import { timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { invalid, unavailable } from '../../errors.js';
import type { RelayServeReply } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import { LIMITS } from '../../limits.js';
import { sha256 } from '../../signing/canonical.js';
import { findSeat, type RelayRequest } from '../seat.js';
import { answerCall, type Service } from './methods.js';
import { agentCard, bodyLimit, CARD_PATH, JSON_TYPE, LOOPBACK, parseToken } from './protocol.js';

export interface ServeRequest extends RelayRequest, Pick<Service, 'onImport' | 'allowSecret'> {
  /** 0 takes any free port. */
  port: number;
  token: string;
  /** How long a client may take to send its request. */
  requestTimeoutMs?: number;
}

export interface RelayServer extends RelayServeReply {
  /** Lets the imports that have begun finish, then stops. */
  close(): Promise<void>;
}

const MAX_CONNECTIONS = 32;

/** Listens on loopback for the peer's exports. */
export async function serveRelay(context: Context, request: ServeRequest): Promise<RelayServer> {
  const { port, onImport, allowSecret, requestTimeoutMs: requestTimeout = LIMITS.requestMs } = request;
  if (port > 65_535) throw invalid('invalid-field', 'the port must be 0 to 65535', { data: { field: 'port' } });
  const token = parseToken(request.token);
  const { name, relay } = findSeat(context, (await readSnapshot(context)).board, request.relay);
  const limit = bodyLimit(relay.definition);
  // One call at a time, so that a GetTask sees what became of every SendMessage before it.
  let calls: Promise<unknown> = Promise.resolve();

  const respond = async (incoming: IncomingMessage, response: ServerResponse): Promise<void> => {
    const [path, query] = (incoming.url ?? '').split('?');
    if (incoming.method === 'GET' && path === CARD_PATH) return sendJson(response, 200, agentCard(url));
    const status = objectionTo(incoming, path, token, limit);
    if (status) return sendJson(response, status, { error: STATUS_CODES[status] });
    const body = await buffer(incoming);
    const version = incoming.headers['a2a-version'] ?? new URLSearchParams(query).get('A2A-Version');
    calls = calls.then(async () => {
      sendJson(response, 200, await answerCall({ context, relay: name, onImport, allowSecret }, body, version));
    });
  };
  const bounds = { requestTimeout, headersTimeout: requestTimeout, connectionsCheckingInterval: requestTimeout / 10 };
  const server = createServer(bounds, (incoming, response) => {
    // Reading fails only when the client has gone, or has run out of time.
    respond(incoming, response).catch(() => response.destroy());
  });
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(port, LOOPBACK), 'listening').catch((cause: NodeJS.ErrnoException) => {
    const hint = "choose another, or let '--port 0' pick one";
    throw unavailable('cannot-listen', `cannot listen on port ${port}: ${cause.code}`, { cause, hint });
  });
  const url = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`;

  const close = async (): Promise<void> => {
    server.close();
    await calls;
    server.closeAllConnections();
    await calls;
  };
  return { relay: name, url, close };
}

/** The HTTP status that refuses a request before any of its body is read. */
function objectionTo(
  { method, headers }: IncomingMessage,
  path: string | undefined,
  token: string,
  limit: number,
): number | undefined {
  const given = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
  if (!timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(token)))) return 401;
  if (path !== '/') return 404;
  if (method !== 'POST') return 405;
  if (!/^application\/(a2a\+)?json\s*(;|$)/i.test(headers['content-type'] ?? '')) return 415;
  // Node reads no more than the length that was declared.
  if (headers['content-length'] === undefined) return 411;
  return Number(headers['content-length']) > limit ? 413 : undefined;
}

function sendJson(response: ServerResponse, status: number, value: object): void {
  const challenge = status === 401 ? { 'www-authenticate': 'Bearer' } : {};
  response.writeHead(status, { 'content-type': JSON_TYPE, connection: 'close', ...challenge });
  response.end(JSON.stringify(value));
}
