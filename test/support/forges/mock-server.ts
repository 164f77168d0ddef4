// The HTTP side of a mock host: the token, pages, ETags, a count of quota, and faults. It runs in the test's own process,
// so the program must be started without blocking.
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** Serves `handle` on loopback until the test ends, and gives its origin. */
export async function listen(handle, whenDone = onTestFinished) {
  const server = createServer(handle).listen(0, '127.0.0.1');
  whenDone(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

/** Each route is `['METHOD /pattern', (call, ...groups) => [status, body, headers]]`. */
export async function serveApi(state, routes, whenDone) {
  const token = `dummy-${randomBytes(12).toString('hex')}`;
  const faults = [];
  const host = {
    token,
    /** Each with its `method`, `path`, `query`, `body`, `status` and `reply`. */
    requests: [],
    /** The requests that a host would count, which are all but those answered 304. */
    quotaUsed: () => host.requests.filter(({ status }) => status !== 304).length,
    /** The most items on a page, whatever is asked for. */
    pageSize: 100,
    /**
     * Spoils the next request whose method and path match. `fault` is `{status, headers, body}`, 'drop' or 'stall'. With
     * `after`, the request is carried out first. Gives a function that ends the fault, and one that carries it out late.
     */
    fail(pattern, fault, { times = 1, after = false } = {}) {
      const entry = { pattern, fault, times, after };
      faults.push(entry);
      return { recover: () => Object.assign(entry, { times: 0 }), deliverLate: () => answer(entry.call) };
    },
  };

  const answer = (call) => {
    if (call.headers.authorization !== `Bearer ${token}`) return [401, { message: 'Bad credentials' }];
    state.refresh();
    for (const [pattern, route] of routes) {
      const match = new RegExp(`^${pattern}$`).exec(`${call.method} ${call.path}`);
      if (match) return route(call, ...match.slice(1).map(decodeURIComponent));
    }
    return [404, { message: 'Not Found' }];
  };

  host.origin = await listen(async (request, response) => {
    const url = new URL(request.url, host.origin);
    const sent = await text(request);
    const call = {
      method: request.method,
      path: url.pathname,
      query: Object.fromEntries(url.searchParams),
      headers: request.headers,
      body: sent ? JSON.parse(sent) : undefined,
    };
    call.page = (items, wrap = (page) => page) => pageOf(url, host.pageSize, items, wrap);
    host.requests.push(call);
    const entry = faults.find(({ pattern, times }) => times > 0 && pattern.test(`${call.method} ${call.path}`));
    if (entry) {
      entry.times--;
      entry.call = call;
      if (entry.after) answer(call);
      if (entry.fault === 'drop') request.socket.destroy();
      if (typeof entry.fault === 'string') return;
    }
    const [status, body, headers] = entry ? [entry.fault.status, entry.fault.body, entry.fault.headers] : answer(call);
    const payload = typeof body === 'string' ? body : JSON.stringify(body);
    const etag = `"${createHash('sha1')
      .update(payload ?? '')
      .digest('hex')}"`;
    const isTagged = call.method === 'GET' && status === 200;
    call.status = isTagged && request.headers['if-none-match'] === etag ? 304 : status;
    call.reply = body;
    if (call.status === 304)
      response.writeHead(304, { etag, ...(host.scopes && { 'x-oauth-scopes': host.scopes }) }).end();
    else response.writeHead(status, { ...(isTagged && { etag }), ...headers }).end(payload);
  }, whenDone);
  return host;
}

function pageOf(url, most, items, wrap) {
  const size = Math.min(Number(url.searchParams.get('per_page') ?? 20), most);
  const page = Number(url.searchParams.get('page') ?? 1);
  const next = new URL(url);
  next.searchParams.set('page', page + 1);
  const headers = items.length > page * size ? { link: `<${next}>; rel="next"` } : {};
  return [200, wrap(items.slice((page - 1) * size, page * size)), { ...headers, 'x-per-page': size }];
}

/** Leaves the clone's remote as the path that it is, and gives it the host's page and token. */
export function configureClone(clone, kind, webUrl, variables) {
  clone.git('config', 'handoff.forge', kind);
  clone.git('config', 'handoff.forgeUrl', webUrl);
  Object.assign(clone.env, variables);
  return clone;
}
