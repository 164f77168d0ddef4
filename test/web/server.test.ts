import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { APP_SCRIPT } from '../../lib/generated/board-app.js';
import * as handoff from '../../lib/index.js';
import { project } from '../support/landing.js';
import { dataIn } from '../support/live-board.js';

function ask(url, { body, ...headers } = {}) {
  return new Promise((resolve, reject) => {
    const answered = async (response) => resolve({ status: response.statusCode, text: await text(response) });
    request(url, { method: body ? 'POST' : 'GET', headers, agent: false }, answered)
      .on('error', reject)
      .end(body && JSON.stringify(body));
  });
}

async function start(context) {
  const stopping = new AbortController();
  let ended;
  const url = await new Promise((onListening, onFailure) => {
    ended = handoff.serveBoard(context, {}, { signal: stopping.signal, onListening }).catch(onFailure);
  });
  const stop = () => stopping.abort() ?? ended;
  onTestFinished(stop);
  return { url, stop };
}

test('without the token, or from another origin or host, nothing is read or changed', async () => {
  const p = await project(['approvals = 1']);
  await p.submitted('hidden', { one: '' });
  const { url, stop } = await start(p.person);
  const { origin, hostname, port } = new URL(url);
  const { submission, revision } = await p.task('hidden');
  const body = { action: 'approve', task: 'hidden', seen: submission.id, revision, text: '' };
  const before = p.repo.refs();
  const wrong = `${origin}/${'0'.repeat(48)}/`;
  for (const [address, options] of [
    ...[`${origin}/`, `${origin}/data/tasks`, `${origin}/pulse`, wrong, `${wrong}data/tasks`].map((each) => [each]),
    [url, { host: `elsewhere.example:${port}` }],
    [`${origin}/resume`, { host: `elsewhere.example:${port}` }],
    [`${url}data/tasks`, { origin: 'https://elsewhere.example' }],
    [`${wrong}act`, { body, origin }],
    ...[{}, { origin: 'null' }, { origin: 'http://127.0.0.1:1' }].map((headers) => [`${url}act`, { body, ...headers }]),
  ])
    expect(await ask(address, options)).toEqual({ status: 403, text: expect.not.stringContaining('hidden') });
  expect((await ask(`${url}act`, { body: { ...body, action: 'land' }, origin })).status).toBe(400);
  expect((await ask(`${url}data/change?to=HEAD`)).status).toBe(400);
  expect([hostname, p.repo.refs()]).toEqual(['127.0.0.1', before]);

  expect((await ask(`${url}data/tasks`)).text).toContain('Do hidden');
  await handoff.reject(p.person, { task: 'hidden', text: 'More' });
  await p.resubmit('hidden', { two: '' });
  expect(await ask(`${url}act`, { body, origin })).toEqual({
    status: 409,
    text: expect.stringContaining('submission-changed'),
  });
  expect(await p.stages('hidden')).toEqual(['review']);

  const { resumeKey } = dataIn((await ask(url)).text);
  await stop();
  const next = new URL((await start(p.person)).url);
  const resumed = await ask(`${next.origin}/resume`);
  expect((await ask(`${next.origin}${new URL(url).pathname}pulse`)).status).toBe(403);
  for (const secret of [resumeKey, next.pathname.slice(1, -1)]) expect(resumed.text).not.toContain(secret);
});

test('a page that is opened by another name goes to the printed address, where it can reconnect', async () => {
  const { url } = await start((await project()).person);
  for (const other of [url.replace('127.0.0.1', 'localhost'), url.slice(0, -1)]) {
    const page = await fetch(other);
    expect([page.status, page.url]).toEqual([200, url]);
  }
});

test('the script is at most 150 kB compressed', () => {
  expect(gzipSync(APP_SCRIPT).length).toBeLessThanOrEqual(150_000);
});
