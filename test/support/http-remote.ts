// A bare repository over real smart HTTP. The server has its own process, because the sandbox's git() blocks this one.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

const SERVER = fileURLToPath(new URL('http-remote-server.js', import.meta.url));

/** Serves `remote` until the test ends, and points each clone's origin at it. `login` is 'user:password', if one is needed. */
export async function httpRemote(remote, clones = [], { login } = {}) {
  const settings = `${remote.path}.http.json`;
  const setFault = (fault) => writeFileSync(settings, JSON.stringify({ fault, login }));
  setFault(null);
  const server = spawn(process.execPath, [SERVER, remote.path, settings], {
    env: remote.env,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  onTestFinished(() => void server.stdin.end());
  const [port] = await once(server.stdout, 'data');
  const url = `http://127.0.0.1:${Number(port)}/`;
  for (const clone of clones) clone.git('remote', 'set-url', 'origin', url);
  return {
    url,
    /** The next push of a ledger lands, and the connection drops before the reply. */
    loseReply: () => setFault('lose-reply'),
    /** The connection drops before the next push of a ledger lands. */
    loseRequest: () => setFault('lose-request'),
    /** The push that `loseRequest` dropped arrives after all. */
    deliverLate: async () => (await fetch(`${url}deliver`)).text(),
    /** The next push of a ledger arrives twice, and only the second is answered. */
    repeatRequest: () => setFault('repeat-request'),
    /** No request is answered, until `recover`. */
    stall: () => setFault('stall'),
    /** A push that names `ref` gets this HTTP status, until `recover`. */
    refuse: (status, ref) => setFault({ refuse: status, ref }),
    /** A request or a reply of more than this many bytes never arrives, until `recover`. */
    slowDown: (bytes) => setFault({ slow: bytes }),
    /** Every request fails at once, until `recover`. */
    goDown: () => setFault('down'),
    recover: () => setFault(null),
  };
}
