// Serves the live board on loopback. A request counts only if its path has the token, and it comes from the board's own page.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { asHandoffError, invalid, unavailable } from '../errors.js';
import { orWarn } from '../ledger/aftermath.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { HOUR, LIMITS } from '../limits.js';
import { readInput } from '../workspace/input.js';
import { act } from './act.js';
import { lastAddress, saveAddress, TOKEN_LENGTH, tokenFor } from './address.js';
import { projectNameOf } from './data/project.js';
import { documentOf, toSafeJson } from './document.js';
import { LiveStore } from './live-store.js';
import { RESOURCES } from './resources.js';
import type { Problem, Resource } from './shapes.js';

export interface BoardStreams {
  /** Stops the server. */
  signal: AbortSignal;
  /** The address holds the token, so whoever has it can act under the caller's name. */
  onListening(url: string): void;
}

interface Site {
  store: LiveStore;
  storeId: string;
  token: string;
  /** With `resumeKey`, it gives the token. By itself it is no secret. */
  nonce: string;
  resumeKey: string;
}

const HEADERS = {
  'Cache-Control': 'no-store',
  'Referrer-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
  'Content-Security-Policy': "frame-ancestors 'none'",
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Cross-Origin-Opener-Policy': 'same-origin',
};
const STATUS = { invalid: 400, refused: 409, unavailable: 503 };
const FORBIDDEN = "open the address that 'git handoff board --serve' printed";

/** Resolves once it has been stopped. Without a port it takes the last one again, if it can, so that open pages find it. */
export async function serveBoard(
  context: Context,
  { port }: { port?: number },
  { signal, onListening }: BoardStreams,
): Promise<void> {
  if (port !== undefined && !(Number.isInteger(port) && port >= 0 && port <= 65_535))
    throw invalid('invalid-field', 'port must be from 0 to 65535', { data: { field: 'port' } });
  const { board } = await readSnapshot(context);
  const last = lastAddress(context);
  const server = await (port === undefined ? listen(last.port).catch(() => listen(0)) : listen(port));
  const address = { port: (server.address() as AddressInfo).port, resumeKey: last.resumeKey };
  const nonce = randomBytes(24).toString('hex');
  const token = tokenFor(address, nonce);
  const site = { store: new LiveStore(context), storeId: board.store.id, token, nonce, resumeKey: address.resumeKey };
  server.on('request', (request, response) => {
    handle(site, request, response).catch((thrown: unknown) => fail(context, thrown, response));
  });
  const remember = (): Promise<unknown> =>
    orWarn(context, 'open pages will not find the board after a restart', async () => saveAddress(context, address));
  const remembering = setInterval(remember, HOUR);
  try {
    await remember();
    onListening(`http://127.0.0.1:${address.port}/${token}/`);
    await site.store.follow(signal);
  } finally {
    clearInterval(remembering);
    server.close().closeAllConnections();
  }
}

async function listen(port: number): Promise<Server> {
  const server = createServer();
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (cause) {
    throw unavailable('cannot-listen', `cannot listen on port ${port}: ${(cause as Error).message}`, {
      hint: 'choose another with --port',
      cause,
    });
  }
  return server;
}

async function handle(site: Site, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { store, token, nonce, resumeKey } = site;
  const [path = '', query] = (request.url ?? '').split(/\?(.*)/s);
  const [, given = '', ...rest] = path.split('/');
  const isToken =
    /^[0-9a-f]+$/.test(given) &&
    given.length === TOKEN_LENGTH &&
    timingSafeEqual(Buffer.from(given), Buffer.from(token));
  const isOwn = isFromOwnPage(request);
  const asked = `${request.method} ${rest.join('/')}`;
  const reply = (data: unknown): void => send(response, 200, 'application/json', toSafeJson({ ok: true, data }));
  if (isOwn && request.method === 'GET' && path === '/resume') return reply({ nonce });
  if (!isOwn || !isToken) {
    if (asked === 'GET ') return send(response, 403, 'text/plain', `To see the board, ${FORBIDDEN}.\n`);
    return refuse(response, 403, { code: 'forbidden', message: FORBIDDEN, hint: null });
  }
  // The page has one address: its requests are relative to the last slash, and its drafts and next token go by the host.
  const own = `http://127.0.0.1:${request.socket.localPort}/${token}/`;
  if (asked === 'GET ' && `http://${request.headers.host}${path}` !== own)
    return void response.writeHead(308, { ...HEADERS, Location: own }).end();
  if (asked === 'GET ') {
    const project = projectNameOf(store.context.repository);
    const page = documentOf({ kind: 'live', store: site.storeId, project, pulse: await store.pulse(), resumeKey });
    return send(response, 200, 'text/html', page);
  }
  if (asked === 'GET pulse') return reply(await store.pulse());
  if (asked === 'POST act') {
    const body = await readInput(request, 'the reply', 4 * LIMITS.text);
    return reply(await act(store.context, body.toString()).finally(() => store.noteChange()));
  }
  const name = /^GET data\/(\w+)$/.exec(asked)?.[1] ?? '';
  if (!Object.hasOwn(RESOURCES, name))
    return refuse(response, 404, { code: 'not-found', message: 'the board has nothing at that address', hint: null });
  reply(await RESOURCES[name as Resource](store, Object.fromEntries(new URLSearchParams(query))));
  if (name === 'morning') store.warmUp();
}

/** Another site can point its own name at loopback, which shows in Host, or send a request here, which shows in Origin. */
function isFromOwnPage({ method, headers: { host, origin }, socket }: IncomingMessage): boolean {
  const isLoopback = ['127.0.0.1', 'localhost'].some((name) => host === `${name}:${socket.localPort}`);
  return isLoopback && (origin === `http://${host}` || (origin === undefined && method === 'GET'));
}

function fail({ warn }: Context, thrown: unknown, response: ServerResponse): void {
  const error = asHandoffError(thrown);
  if (!error) warn(`this is a bug in git-handoff: ${thrown instanceof Error ? thrown.stack : String(thrown)}`);
  const { code, message } = error ?? { code: 'internal-error', message: 'the board failed; its terminal says why' };
  refuse(response, error ? STATUS[error.kind] : 500, { code, message, hint: error?.hint ?? null });
}

function refuse(response: ServerResponse, status: number, error: Problem): void {
  send(response, status, 'application/json', toSafeJson({ ok: false, error }));
}

function send(response: ServerResponse, status: number, type: string, body: string): void {
  response.writeHead(status, { ...HEADERS, 'Content-Type': `${type}; charset=utf-8` }).end(body);
}
