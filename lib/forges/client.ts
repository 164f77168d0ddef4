// The one way to a host's API. It sends one request at a time, sends the token to one origin only, and never sends a
// write twice unless the host has said that it did not carry it out.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ZodType } from 'zod';
import { HandoffError } from '../errors.js';
import { failureOf, isRateLimited, pauseOf, type Reply, rateLimited, unreachable } from './failures.js';
import type { Token } from './token.js';

export interface Clock {
  now(): number;
  sleep(ms: number): Promise<void>;
}

export const SYSTEM_CLOCK: Clock = { now: Date.now, sleep };

export interface ClientOptions {
  apiUrl: string;
  token: Token;
  headers: Record<string, string>;
  writeGapMs: number;
  clock: Clock;
  timeoutMs?: number;
  fetch?: typeof fetch;
}

interface Call {
  method: string;
  url: URL;
  body?: unknown;
  isWrite?: boolean;
  /** The reply is a log: it may lie at another origin, and only its end is kept. */
  isLog?: boolean;
}

const TIMEOUT_MS = 30_000;
const RETRY_MS = 500;
/** A longer pause is left to the caller, who has other things to do meanwhile. */
const LONGEST_WAIT_MS = 10_000;
const MOST_REDIRECTS = 5;
const MOST_PAGES = 200;
const REPLY_BYTES = 16 << 20;
const LOG_BYTES = 2 << 20;
const CACHE_CHARACTERS = 16 << 20;
/** With one of these, no request left this machine. */
const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT/;

export class Client {
  readonly clock: Clock;
  private readonly options: ClientOptions;
  private readonly origin: string;
  /** The last reply from each address that gave an ETag, the most recently used last. */
  private readonly cache = new Map<string, Reply>();
  private cached = 0;
  private queue: Promise<unknown> = Promise.resolve();
  private pausedUntil = 0;
  private nextWriteAt = 0;

  constructor(options: ClientOptions) {
    this.clock = options.clock;
    this.options = options;
    this.origin = new URL(options.apiUrl).origin;
  }

  async get<T>(path: string, shape: ZodType<T>): Promise<T> {
    return this.parse(await this.request('GET', path), shape);
  }

  /** Every page of a list. `shape` gives the items of one page. */
  async list<T>(path: string, shape: ZodType<T[]>): Promise<T[]> {
    const items: T[] = [];
    const url = this.urlOf(path);
    for (let page = 0; page < MOST_PAGES; page++) {
      const reply = await this.enqueue({ method: 'GET', url: new URL(url) });
      const found = this.parse(reply, shape);
      items.push(...found);
      const next = /<[^>?]*(\?[^>]*)>\s*;\s*rel="next"/.exec(reply.headers.get('link') ?? '')?.[1];
      if (next === undefined) {
        // A full last page may gain a successor and keep its ETag, so it is read afresh each time.
        const full = reply.headers.get('x-per-page') ?? url.searchParams.get('per_page');
        if (found.length >= Number(full ?? Infinity)) this.forget(url.href);
        return items;
      }
      // Only the query is taken, so a link cannot lead elsewhere. A host behind a proxy often misnames itself.
      url.search = next;
    }
    throw unreachable(`${url.host} gave more than ${MOST_PAGES} pages of ${url.pathname}`);
  }

  /** The end of a log, or null if there is none that we may read. */
  async log(path: string): Promise<string | null> {
    const reply = await unless([403, 404, 410], this.enqueue({ method: 'GET', url: this.urlOf(path), isLog: true }));
    return reply && this.options.token.maskIn(reply.text);
  }

  /** Throws unless the status is 2xx. Anything but GET counts as a write, unless `isWrite` says otherwise. */
  request(method: string, path: string, body?: unknown, isWrite = method !== 'GET'): Promise<Reply> {
    return this.enqueue({ method, url: this.urlOf(path), body, isWrite });
  }

  parse<T>(reply: Reply, shape: ZodType<T>): T {
    let value: unknown;
    try {
      value = JSON.parse(reply.text);
    } catch {
      throw unreachable(`the reply to ${reply.request} is not JSON`, { status: reply.status });
    }
    const { success, data, error } = shape.safeParse(value);
    if (success) return data;
    const field = error.issues[0]?.path.join('.');
    throw unreachable(`the reply to ${reply.request} has an unknown form${field ? ` at '${field}'` : ''}`, {
      status: reply.status,
    });
  }

  /** For a reply whose body says that a limit is reached, though its status does not. */
  pause(reply: Reply): HandoffError {
    this.pausedUntil = this.clock.now() + pauseOf(reply, this.clock.now());
    return rateLimited(this.origin, this.pausedUntil);
  }

  private urlOf(path: string): URL {
    return new URL(this.options.apiUrl + path);
  }

  private enqueue(call: Call): Promise<Reply> {
    const reply = this.queue.then(() => this.sendWithRetry(call));
    this.queue = reply.catch(() => {});
    return reply;
  }

  private async sendWithRetry(call: Call): Promise<Reply> {
    try {
      return await this.send(call);
    } catch (error) {
      if (!(error instanceof HandoffError)) throw error;
      if (error.code === 'forge-unreachable' && !call.isWrite) await this.clock.sleep(RETRY_MS);
      else if (error.code !== 'forge-rate-limited') throw error;
      return this.send(call);
    }
  }

  private async send(call: Call): Promise<Reply> {
    const { clock, writeGapMs } = this.options;
    if (this.pausedUntil - clock.now() > LONGEST_WAIT_MS) throw rateLimited(this.origin, this.pausedUntil);
    const gap = call.isWrite ? Math.min(this.nextWriteAt - clock.now(), writeGapMs) : 0;
    const wait = Math.max(this.pausedUntil - clock.now(), gap);
    if (wait > 0) await clock.sleep(wait);
    const reply = await this.exchange(call).finally(() => {
      if (call.isWrite) this.nextWriteAt = clock.now() + writeGapMs;
    });
    if (isRateLimited(reply)) throw this.pause(reply);
    if (reply.headers.has('retry-after') || reply.remaining === 0) this.pause(reply);
    if (reply.status >= 300) throw failureOf(reply, this.options.token.source);
    return reply;
  }

  /** One request, with its redirects. */
  private async exchange(call: Call): Promise<Reply> {
    const { token, timeoutMs = TIMEOUT_MS } = this.options;
    const request = `${call.method} ${call.url.host}${call.url.pathname}`;
    const isCacheable = call.method === 'GET' && !call.isLog;
    const known = isCacheable ? this.cache.get(call.url.href) : undefined;
    try {
      const response = await this.follow(call, known?.headers.get('etag'), AbortSignal.timeout(timeoutMs));
      const { status, headers } = response;
      const text = await bodyOf(response, call.isLog);
      const left = headers.get('x-ratelimit-remaining') ?? headers.get('ratelimit-remaining');
      const remaining = left === null ? null : Number(left);
      if (status === 304 && known) return this.remember(call.url, revalidated(known, headers, remaining));
      const reply = { request, status, headers, remaining, text: status < 300 ? text : token.maskIn(text) };
      return isCacheable && status === 200 && headers.has('etag') ? this.remember(call.url, reply) : reply;
    } catch (error) {
      // The cause is not kept, as it may quote the request's headers.
      const { name, message, cause } = error as Error & { cause?: NodeJS.ErrnoException };
      const reason = name === 'TimeoutError' ? 'it did not answer in time' : (cause?.code ?? cause?.message ?? message);
      throw unreachable(`${request} failed: ${token.maskIn(reason)}`, { mayArrive: !NEVER_CONNECTED.test(reason) });
    }
  }

  private async follow(call: Call, etag: string | null | undefined, signal: AbortSignal): Promise<Response> {
    const { token, headers, fetch: send = fetch } = this.options;
    const body = call.body === undefined ? undefined : JSON.stringify(call.body);
    const ownHeaders = {
      ...headers,
      authorization: token.authorization(),
      ...(body && { 'content-type': 'application/json' }),
      ...(etag && { 'if-none-match': etag }),
    };
    let url = call.url;
    for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
      const response = await send(url, {
        method: call.method,
        headers: { 'user-agent': 'git-handoff', ...(url.origin === this.origin && ownHeaders) },
        body,
        redirect: 'manual',
        signal,
      });
      const location = response.headers.get('location');
      // After a 302 or 303, a write may have been carried out.
      const redirects = call.isWrite ? [301, 307, 308] : [301, 302, 303, 307, 308];
      if (location === null || !redirects.includes(response.status)) return response;
      const next = new URL(location, url);
      const mayLeave = call.isLog && ['https:', call.url.protocol].includes(next.protocol);
      if (next.origin !== this.origin && !mayLeave) return response;
      await response.body?.cancel();
      url = next;
    }
    throw new Error('it redirects without end');
  }

  private remember(url: URL, reply: Reply): Reply {
    this.forget(url.href);
    this.cache.set(url.href, reply);
    this.cached += reply.text.length;
    for (const oldest of this.cache.keys()) {
      if (this.cached <= CACHE_CHARACTERS) break;
      this.forget(oldest);
    }
    return reply;
  }

  private forget(href: string): void {
    this.cached -= this.cache.get(href)?.text.length ?? 0;
    this.cache.delete(href);
  }
}

/** Null if the host answers with one of `statuses`. A rate limit is never taken for such an answer. */
export async function unless<T>(statuses: number[], call: Promise<T>): Promise<T | null> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof HandoffError && statuses.includes(error.data.status as number)) return null;
    throw error;
  }
}

function revalidated(known: Reply, newer: Headers, remaining: number | null): Reply {
  const headers = new Headers(known.headers);
  for (const [name, value] of newer) headers.set(name, value);
  return { ...known, headers, remaining };
}

async function bodyOf(response: Response, keepsEnd = false): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (!keepsEnd && size > REPLY_BYTES) throw new Error('its reply is too large');
    while (keepsEnd && size - (chunks[0]?.length ?? 0) >= LOG_BYTES) size -= chunks.shift()?.length ?? 0;
  }
  return Buffer.concat(chunks).toString();
}
