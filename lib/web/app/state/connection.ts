// Keeps in touch with `board --serve`. It asks once a second, since a stream would hold one of the six connections that a
// browser allows all its tabs together.
import type { Pulse } from '../../shapes.js';
import { boot } from './boot.js';
import { Cell, useCell } from './cell.js';
import { asRequestError, request } from './server.js';

export interface Connection {
  /** `refused`: a board answers here, but not to this page's token. */
  status: 'connected' | 'lost' | 'refused';
  /** The last that the server said. Null in an exported file. */
  pulse: Pulse | null;
  heardAt: number;
}

const PAUSE_MS = { visible: 1000, hidden: 5000 };
const TIME_LIMIT_MS = 10_000;
const TOKEN_LENGTH = 48;

export const connection = new Cell<Connection>({
  status: 'connected',
  pulse: boot.kind === 'live' ? boot.pulse : null,
  heardAt: Date.now(),
});

export function usePulse<Part>(pick: (pulse: Pulse) => Part): Part | undefined {
  return useCell(connection, ({ pulse }) => (pulse ? pick(pulse) : undefined));
}

export function useIsConnected(): boolean {
  return useCell(connection, ({ status }) => status === 'connected');
}

let endPause = (): void => {};

/** Asks at once, without waiting for the next second. */
export function askNow(): void {
  endPause();
}

export async function keepConnected(resumeKey: string): Promise<never> {
  document.addEventListener('visibilitychange', askNow);
  for (;;) {
    await new Promise<void>((resolve) => {
      endPause = resolve;
      setTimeout(resolve, PAUSE_MS[document.visibilityState]);
    });
    let next = await ask();
    if (next.status === 'refused' && (await adoptNewToken(resumeKey))) next = await ask();
    connection.set(next);
  }
}

async function ask(): Promise<Connection> {
  try {
    const pulse = await request<Pulse>('pulse', { timeLimitMs: TIME_LIMIT_MS });
    return { status: 'connected', pulse, heardAt: Date.now() };
  } catch (thrown) {
    return { ...connection.value, status: asRequestError(thrown).code === 'forbidden' ? 'refused' : 'lost' };
  }
}

/** Works out the token of a server that has restarted, as lib/web/address.ts makes it. The key itself is never sent. */
async function adoptNewToken(resumeKey: string): Promise<boolean> {
  try {
    const { nonce } = await request<{ nonce: string }>('/resume', { timeLimitMs: TIME_LIMIT_MS });
    const bytes = (text: string): Uint8Array<ArrayBuffer> => new TextEncoder().encode(text);
    const algorithm = { name: 'HMAC', hash: 'SHA-256' };
    const key = await crypto.subtle.importKey('raw', bytes(resumeKey), algorithm, false, ['sign']);
    const digest = new Uint8Array(await crypto.subtle.sign('HMAC', key, bytes(`${location.host} ${nonce}`)));
    const token = Array.from(digest, (byte) => byte.toString(16).padStart(2, '0'))
      .join('')
      .slice(0, TOKEN_LENGTH);
    await request(`/${token}/pulse`, { timeLimitMs: TIME_LIMIT_MS });
    followToken(`/${token}/`);
    return true;
  } catch {
    return false;
  }
}

let tokenPath = location.pathname;

/** Puts the newest token into the address, so that a reload works, also after going Back to an entry with an older one. */
function followToken(path: string = tokenPath): void {
  tokenPath = path;
  if (location.pathname !== path) history.replaceState(history.state, '', path + location.hash);
}

addEventListener('popstate', () => followToken());
