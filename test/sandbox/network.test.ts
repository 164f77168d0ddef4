import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { fleet } from '../support/agents.js';
import { policyOf } from '../support/landing.js';

/** Asks a server of its own and then each port, directly and through the proxy. It fails if a port has not answered. */
const CLIENT = `const http = require('node:http');
const get = (options) => new Promise((resolve) => {
  http.get({ agent: new http.Agent(), ...options }, (reply) => resolve(reply.resume().statusCode === 200)).on('error', () => resolve(false));
});
const own = http.createServer((_, reply) => reply.end()).listen(0, '127.0.0.1', async () => {
  const proxy = process.env.HTTP_PROXY && new URL(process.env.HTTP_PROXY);
  const seen = { own: await get({ host: '127.0.0.1', port: own.address().port }) };
  for (const [name, port] of [['listed', process.argv[2]], ['unlisted', process.argv[3]]]) {
    seen[name] = await get({ host: '127.0.0.1', port });
    if (proxy) seen[name + 'ByProxy'] = await get({ host: proxy.hostname, port: proxy.port, path: 'http://127.0.0.1:' + port + '/' });
  }
  console.log(JSON.stringify(seen));
  process.exit(seen.unlisted ? 0 : 1);
});`;

async function server() {
  const http = createServer((_, reply) => reply.end(String(self.requests++)));
  await once(http.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => http.close());
  const self = { port: http.address().port, requests: 0 };
  return self;
}

test('the network is open until the policy lists hosts, and then only those answer', async () => {
  const listed = await server();
  const unlisted = await server();
  const require = `require = sh check.sh ${listed.port} ${unlisted.port}`;
  const files = { 'client.cjs': CLIENT, 'check.sh': 'test ! -e b || node client.cjs "$@"' };
  const p = await fleet({ a: {}, b: {} }, { settings: [require, `network = 127.0.0.1:${listed.port}`], files });
  p.repo.git('config', 'handoff.sandbox', 'on');
  p.repo.git('config', 'handoff.sandboxWrite', p.folder);
  p.agent('bot');

  expect((await p.run({ tasks: ['b'], attempts: 2 })).landed).toEqual([]);
  const seen = { own: true, listed: true, listedByProxy: true, unlisted: false, unlistedByProxy: false };
  expect(p.prompt('b', 2), p.events.join('\n')).toContain(JSON.stringify(seen));
  expect(p.prompt('b', 2)).toContain(`add 'network = 127.0.0.1:${unlisted.port}' to .handoffconfig`);
  expect(listed.requests).toBeGreaterThan(0);
  expect(unlisted.requests).toBe(0);

  p.commitToMain({ '.handoffconfig': policyOf(require), b: '' });
  expect((await p.run({ tasks: ['a'] })).landed).toHaveLength(1);
  expect(unlisted.requests).toBeGreaterThan(0);
});
