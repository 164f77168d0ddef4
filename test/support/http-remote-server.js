// Serves the repository in argv[2] through `git http-backend`, on loopback. http-remote.ts starts it and sets its faults.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

const [repository, settingsPath] = process.argv.slice(2);
let lostPush;

async function serve(request, response) {
  // git sends a request again by itself when a connection that it reused drops.
  response.shouldKeepAlive = false;
  const body = await buffer(request);
  const { fault, login, ...settings } = JSON.parse(readFileSync(settingsPath, 'utf8'));
  if (request.url === '/deliver') return answer(response, backend(...lostPush));
  if (fault === 'stall') return;
  if (fault === 'down') return response.writeHead(503).end();
  if (login && request.headers.authorization !== `Basic ${btoa(login)}`) {
    return response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="git"' }).end();
  }
  const isPush = request.url.endsWith('/git-receive-pack');
  if (fault?.refuse || fault?.slow) {
    if (isPush && fault.refuse && body.includes(fault.ref)) return response.writeHead(fault.refuse).end();
    const output = body.length > fault.slow ? undefined : backend(request, body);
    return !output || output.length > fault.slow ? undefined : answer(response, output);
  }
  const pushesLedger = isPush && body.includes('handoff/ledger');
  if (!(fault && pushesLedger)) return answer(response, backend(request, body));
  writeFileSync(settingsPath, JSON.stringify({ login, ...settings }));
  if (fault === 'lose-request') lostPush = [request, body];
  else backend(request, body);
  if (fault === 'repeat-request') return answer(response, backend(request, body));
  request.socket.destroy();
}

function backend({ method, url, headers }, input) {
  const [path, query = ''] = url.split('?');
  const env = {
    ...process.env,
    GIT_PROJECT_ROOT: repository,
    GIT_HTTP_EXPORT_ALL: '1',
    REMOTE_USER: 'tester',
    REQUEST_METHOD: method,
    PATH_INFO: path,
    QUERY_STRING: query,
    CONTENT_TYPE: headers['content-type'],
    HTTP_CONTENT_ENCODING: headers['content-encoding'],
    GIT_PROTOCOL: headers['git-protocol'],
  };
  return spawnSync('git', ['http-backend'], { env, input, maxBuffer: 1 << 30 }).stdout;
}

function answer(response, output) {
  const end = output.indexOf('\r\n\r\n');
  const lines = output.subarray(0, end).toString().split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
  response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(end + 4));
}

const server = createServer(serve).listen(0, '127.0.0.1', () => process.stdout.write(`${server.address().port}\n`));
// Standard input closes when the test's process ends, however it ends.
process.stdin.on('end', () => process.exit()).resume();
