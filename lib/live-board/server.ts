// Serves the live board on loopback. A request counts only if its path has the token, and it comes from the board's own page.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { asHandoffError, invalid, unavailable } from '../errors.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { LIMITS, MINUTE } from '../limits.js';
import { follow } from '../reporting/follow.js';
import { toHtml } from '../views/html/markup.js';
import { readInput } from '../workspace/input.js';
import { ROUTES, reply } from './routes.js';

export interface BoardStreams {
  /** Stops the server. */
  signal: AbortSignal;
  /** The address holds the token, so whoever has it can act under the caller's name. */
  onListening(url: string): void;
}

const HEADERS = {
  'Cache-Control': 'no-store',
  'Referrer-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
  'Content-Security-Policy': "frame-ancestors 'none'",
  'Cross-Origin-Resource-Policy': 'same-origin',
};
const STATUS = { invalid: 400, refused: 409, unavailable: 503 };

/** Resolves once it has been stopped. */
export async function serveBoard(
  context: Context,
  { port = 0 }: { port?: number },
  { signal, onListening }: BoardStreams,
): Promise<void> {
  if (!(Number.isInteger(port) && port >= 0 && port <= 65_535))
    throw invalid('invalid-field', 'port must be from 0 to 65535', { data: { field: 'port' } });
  await readSnapshot(context);
  const token = randomBytes(24).toString('hex');
  const pages = new Set<ServerResponse>();
  const server = createServer((request, response) => {
    handle(context, token, pages, request, response).catch((thrown: unknown) =>
      fail(context, thrown, request, response),
    );
  });
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((cause: Error) => {
    throw unavailable('cannot-listen', `cannot listen on port ${port}: ${cause.message}`, {
      hint: 'choose another with --port',
      cause,
    });
  });
  const tell = (): void => {
    for (const page of pages) page.write('data: changed\n\n');
  };
  // Pages also refresh on a timer, because claims expire and "last active" ages with no change to the store.
  const ticking = setInterval(tell, MINUTE / 2);
  try {
    onListening(`http://127.0.0.1:${(server.address() as AddressInfo).port}/${token}/`);
    for await (const _ of follow(context, signal)) tell();
  } finally {
    clearInterval(ticking);
    server.close().closeAllConnections();
  }
}

async function handle(
  context: Context,
  token: string,
  pages: Set<ServerResponse>,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const [path = '', query] = (request.url ?? '').split(/\?(.*)/s);
  const [, given = '', name = '', id = ''] = path.split('/');
  const isToken = /^[0-9a-f]{48}$/.test(given) && timingSafeEqual(Buffer.from(given), Buffer.from(token));
  if (!isToken || !isFromOwnPage(request))
    return send(response, 403, 'text/plain', 'Open the address that the command printed.\n');
  if (request.method === 'POST' && name === 'reply') {
    await reply(context, (await readInput(request, 'the reply', 2 * LIMITS.text)).toString());
    return send(response, 200, 'application/json', '{"ok":true}');
  }
  if (request.method === 'GET' && name === 'events') {
    response.writeHead(200, { ...HEADERS, 'Content-Type': 'text/event-stream' }).write('data: changed\n\n');
    pages.add(response.on('close', () => pages.delete(response)));
    return;
  }
  // The page's requests are relative to its address, so that address must end in a slash.
  if (path === `/${token}`) return void response.writeHead(308, { Location: `${path}/` }).end();
  const route = request.method === 'GET' && Object.hasOwn(ROUTES, name) && ROUTES[name];
  if (!route) return send(response, 404, 'text/plain', 'There is no such page.\n');
  send(response, 200, 'text/html', await route(context, id, new URLSearchParams(query)));
}

/** Another site can point its own name at loopback, which shows in Host, or send a request here, which shows in Origin. */
function isFromOwnPage({ method, headers: { host, origin }, socket }: IncomingMessage): boolean {
  const isLoopback = ['127.0.0.1', 'localhost'].some((name) => host === `${name}:${socket.localPort}`);
  return isLoopback && (origin === `http://${host}` || (origin === undefined && method === 'GET'));
}

function fail({ warn }: Context, thrown: unknown, { method }: IncomingMessage, response: ServerResponse): void {
  const error = asHandoffError(thrown);
  if (!error) warn(`this is a bug in git-handoff: ${thrown instanceof Error ? thrown.stack : String(thrown)}`);
  const { code, message } = error ?? { code: 'internal-error', message: 'the board failed; its terminal says why' };
  const status = error ? STATUS[error.kind] : 500;
  if (method === 'POST')
    send(response, status, 'application/json', JSON.stringify({ ok: false, error: { code, message } }));
  else send(response, status, 'text/html', toHtml([{ paragraph: [{ badge: 'error', tone: 'bad' }, ' ', message] }]));
}

function send(response: ServerResponse, status: number, type: string, body: string): void {
  response.writeHead(status, { ...HEADERS, 'Content-Type': `${type}; charset=utf-8` }).end(body);
}
