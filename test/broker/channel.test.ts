import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Channel } from '../../lib/broker/channel.js';
import { askBroker } from '../../lib/broker/client.js';
import { repliesIn, replyPath, requestPath, requestsIn } from '../../lib/broker/protocol.js';
import { sandbox } from '../support/sandbox.js';

const LIMIT = 1000;
const idOf = (number) => number.toString(16).padStart(32, '0');
const eventually = (look) => expect.poll(look, { timeout: 60_000, interval: 10 });

/** Replies with the request's text, or with the code of what kept it from being read. */
async function echo({ read, send }) {
  let text;
  try {
    text = read('json', 'the request', LIMIT).toString();
  } catch (error) {
    text = error.code;
  }
  send({ type: 'result', result: { text }, bytes: {} });
}

function opened(answer = echo, patience = undefined) {
  const box = sandbox();
  const folder = join(box.path, 'channel');
  const channel = new Channel(folder, answer, patience);
  onTestFinished(() => channel.close());
  const address = { channel: folder, agent: 'claude', task: 'login', root: box.path, folder: '.' };
  return {
    box,
    folder,
    channel,
    ask: (options, streams) => askBroker(address, 'show', {}, { warn() {}, ...options }, streams),
    path: (number) => requestPath(folder, idOf(number), 'json'),
    reply: (number) => JSON.parse(fs.readFileSync(replyPath(folder, idOf(number)), 'utf8')).result.text,
  };
}

test('only a regular file within the limit is read', async () => {
  const { box, path, reply, ask } = opened();
  const outside = box.folder('outside').write('dummy', 'a dummy secret');
  fs.symlinkSync(outside, path(1));
  fs.linkSync(outside, path(2));
  execFileSync('mkfifo', [path(3)]);
  fs.mkdirSync(path(4));
  fs.writeFileSync(path(5), 'x'.repeat(LIMIT + 1));
  fs.writeFileSync(path(6), 'x'.repeat(LIMIT));
  const refusals = [...Array(4).fill('malformed-request'), 'too-large'];
  const replies = () => [1, 2, 3, 4, 5, 6].map(reply);
  await eventually(replies).toHaveLength(6);
  expect(replies()).toEqual([...refusals, 'x'.repeat(LIMIT)]);
  expect((await ask()).text).toContain('"verb":"show"');
});

test('a link in place of the folder of requests is not followed, and its client gives up', async () => {
  const { box, folder, ask } = opened();
  const elsewhere = box.folder('elsewhere');
  elsewhere.write(`${idOf(1)}.json`, '{}');
  fs.rmdirSync(requestsIn(folder));
  fs.symlinkSync(elsewhere.path, requestsIn(folder));
  await expect(ask({ patience: 1 })).rejects.toMatchObject({ code: 'broker-gone', kind: 'unavailable' });
  expect(fs.readdirSync(repliesIn(folder))).toEqual([]);
  expect(fs.readdirSync(elsewhere.path)).toEqual([`${idOf(1)}.json`]);
});

test('a flood is answered a few at a time, each request once, and leaves nothing behind', async () => {
  const seen = { now: 0, most: 0, all: 0 };
  const { folder, path, ask } = opened(async (exchange) => {
    seen.all++;
    seen.most = Math.max(seen.most, ++seen.now);
    await new Promise(setImmediate);
    seen.now--;
    await echo(exchange);
  });
  const numbers = [...Array(60).keys()];
  for (const number of numbers) fs.writeFileSync(path(number), 'x');
  for (let number = 0; number < 500; number++) fs.writeFileSync(join(requestsIn(folder), `junk-${number}`), '');
  expect((await ask()).text).toContain('"verb":"show"');
  await eventually(() => seen).toEqual({ now: 0, most: 8, all: 61 });
  for (const number of numbers) fs.rmSync(path(number));
  await eventually(() => fs.readdirSync(repliesIn(folder))).toEqual([]);
});

test('work is stopped when its caller asks, leaves or falls silent, and when the channel closes', async () => {
  const begun = [];
  const stopped = [];
  const untilStopped = async ({ read, send, signal }) => {
    const name = read('json', 'the request', LIMIT).toString().slice(0, 7);
    begun.push(name);
    send({ type: 'start' });
    await once(signal, 'abort');
    stopped.push(name);
    send({ type: 'result', result: { name }, bytes: {} });
  };
  const patient = opened(untilStopped);
  const stop = new AbortController();
  expect(await patient.ask({}, { signal: stop.signal, onStart: () => stop.abort() })).toEqual({ name: '{"proto' });
  fs.writeFileSync(patient.path(1), 'leaves');
  fs.writeFileSync(patient.path(2), 'stays');
  await eventually(() => begun).toHaveLength(3);
  fs.rmSync(patient.path(1));
  await eventually(() => stopped).toEqual(['{"proto', 'leaves']);
  await patient.channel.close();
  expect(stopped.at(-1)).toBe('stays');
  await expect(patient.ask()).rejects.toMatchObject({ code: 'broker-gone' });

  const hasty = opened(untilStopped, 1);
  fs.writeFileSync(hasty.path(1), 'silent');
  await eventually(() => stopped.at(-1)).toBe('silent');
  expect(fs.existsSync(hasty.path(1))).toBe(false);
});

test('a client that is waiting ends when the channel goes', async () => {
  const { folder, ask } = opened(async ({ send }) => send({ type: 'start' }));
  const onStart = () => fs.rmSync(folder, { recursive: true });
  await expect(ask({}, { onStart })).rejects.toMatchObject({ code: 'broker-gone' });
});
