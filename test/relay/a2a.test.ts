import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { GetTaskRequest, Message, SendMessageRequest, Task } from '@a2a-js/sdk';
import { ClientFactory } from '@a2a-js/sdk/client';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { sendRelay } from '../../lib/relay/a2a/send.js';
import { serveRelay } from '../../lib/relay/a2a/serve.js';
import { replyToStage } from '../../lib/relay/answer.js';
import { RELAY_JUDGES } from '../../lib/relay/reconcile.js';
import { relayStatus } from '../../lib/relay/status.js';
import { reconcile } from '../../lib/upkeep/reconcile.js';
import { exported, GUIDE, relayPair, scripted } from '../support/relay.js';
import { sandbox } from '../support/sandbox.js';

const token = 'a-token-for-tests';
const HEADERS = { authorization: `Bearer ${token}`, 'content-type': 'application/json', 'a2a-version': '1.0' };
const message = (part, more = {}) => ({ message: { messageId: 'm', role: 'ROLE_USER', parts: [part], ...more } });
const rpc = (method, params) => JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });

describe('a server', () => {
  let a, b, server, draft;
  const box = sandbox(afterAll);
  beforeAll(async () => {
    ({ a, b } = await relayPair({}, box));
    await scripted(b, 'echo Review');
    await replyToStage(a.context, { text: 'Draft' });
    draft = await exported(a);
    server = await serveRelay(b.context, { port: 0, token });
  });
  afterAll(() => server.close());

  async function post(body, headers = {}) {
    const refs = b.refs();
    const outgoing = request(server.url, { method: 'POST', headers: { ...HEADERS, ...headers } }).end(body);
    const [response] = await once(outgoing, 'response');
    const answer = JSON.parse(await text(response));
    expect(b.refs()).toBe(refs);
    return response.statusCode === 200 ? answer.error.code : response.statusCode;
  }
  const sending = (document) => rpc('SendMessage', message({ data: document }));

  test.each([
    ['no token', 401, () => post(sending(draft), { authorization: '' })],
    ['a wrong token', 401, () => post(sending(draft), { authorization: 'Bearer other' })],
    ['a form', 415, () => post(sending(draft), { 'content-type': 'text/plain' })],
    ['a body over the limit', 413, () => post('', { 'content-length': 11 * 1024 * 1024 })],
    ['a body of no stated length', 411, () => post(sending(draft), { 'transfer-encoding': 'chunked' })],
    ['another version', -32009, () => post(sending(draft), { 'a2a-version': '0.3' })],
    ['what is not JSON', -32700, () => post('{')],
    ['what is not JSON-RPC', -32600, () => post('[]')],
    ['an unknown method', -32601, () => post(rpc('ReadMemory', {}))],
    ['push notifications', -32003, () => post(rpc('GetTaskPushNotificationConfig', { id: 'guide' }))],
    ['a method that it lacks', -32004, () => post(rpc('CancelTask', { id: 'guide' }))],
    ['a new task in words', -32005, () => post(rpc('SendMessage', message({ text: 'Write a poem' })))],
    ['a new definition', -32602, () => post(sending({ ...draft, definition: { ...GUIDE, task_id: 'poem' } }))],
    ['another task', -32001, () => post(rpc('SendMessage', message({ data: draft }, { taskId: 'poem' })))],
    ['a changed reply', -32602, () => post(sending({ ...draft, stages: [{ ...draft.stages[0], text: 'Other' }] }))],
  ])('refuses %s', async (_what, code, send) => {
    expect(await send()).toBe(code);
  });

  test('ends a request that never finishes', async () => {
    const impatient = await serveRelay(b.context, { port: 0, token, requestTimeoutMs: 100 });
    onTestFinished(impatient.close);
    const socket = connect(Number(new URL(impatient.url).port), '127.0.0.1');
    socket.write('POST / HTTP/1.1\r\n');
    expect(await text(socket)).toMatch(/^HTTP\/1.1 408/);
  });

  test('says so when its port is taken, or its token is no token', async () => {
    const port = Number(new URL(server.url).port);
    await b.rejects('cannot-listen', () => serveRelay(b.context, { port, token }));
    await b.rejects('invalid-field', () => serveRelay(b.context, { port: 0, token: ' \n' }));
  });

  test('is understood by the official client, and starts nothing', async () => {
    const client = await new ClientFactory().createFromUrl(server.url);
    const options = { serviceParameters: { Authorization: HEADERS.authorization } };
    const send = async (part) =>
      Message.toJSON(await client.sendMessage(SendMessageRequest.fromJSON(message(part)), options));
    expect(await send({ data: draft })).toMatchObject({ metadata: { imported: 1 }, parts: [{ data: draft }] });
    const raw = Buffer.from(JSON.stringify(draft)).toString('base64');
    expect((await send({ raw })).metadata).toEqual({ imported: 0, replayed: true });
    const task = Task.toJSON(await client.getTask(GetTaskRequest.fromJSON({ id: 'guide' }), options));
    expect(task).toMatchObject({ status: { state: 'TASK_STATE_WORKING' }, artifacts: [{ parts: [{ data: draft }] }] });
    await expect(send({ data: { ...draft, keys: draft.keys.toReversed() } })).rejects.toThrow(/other keys/);
    expect((await relayStatus(b.context)).relay).toMatchObject({ state: 'ready', stages: [{ text: 'Draft' }] });
    expect(() => b.read('runs.log')).toThrow(/ENOENT/);
  });
});

test("only the server's owner can let in a reply that looks like a secret", async () => {
  const { a, b } = await relayPair();
  await replyToStage(a.context, { text: `Use ghp_${'a1B2c3D4e'.repeat(4)}`, allowSecret: true });
  const sendTo = async (options) => {
    const server = await serveRelay(b.context, { port: 0, token, ...options });
    return sendRelay(a.context, { url: server.url, token, allowSecret: true }).finally(server.close);
  };
  expect((await b.rejects('peer-refused', () => sendTo({}))).message).toContain('stages.0.text');
  expect((await sendTo({ allowSecret: true })).delivered).toBe(1);
});

test('a send whose answer is lost is unknown, until reconcile asks the peer', async () => {
  const { a, b } = await relayPair();
  await replyToStage(a.context, { text: 'Draft' });
  const server = await serveRelay(b.context, { port: 0, token });
  onTestFinished(server.close);
  // Stands between the two, and loses a SendMessage either before or after the server has it.
  let forwards = false;
  const link = createServer(async (incoming, response) => {
    const body = await text(incoming);
    const isSend = body.includes('SendMessage');
    const answer = (!isSend || forwards) && (await fetch(server.url, { method: 'POST', headers: HEADERS, body }));
    if (isSend) response.destroy();
    else response.end(await answer.text());
  });
  await once(link.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void link.close());
  const send = { url: `http://127.0.0.1:${link.address().port}/`, token, tokenFile: a.write('token', token) };

  for (const outcome of ['did-not-happen', 'happened']) {
    forwards = outcome === 'happened';
    const { data } = await a.rejects('outcome-unknown', () => sendRelay(a.context, send));
    const { operations } = await reconcile(a.context, {}, RELAY_JUDGES);
    expect(operations).toMatchObject([{ operation: data.operation, outcome }]);
    expect((await relayStatus(b.context)).relay.stages).toHaveLength(forwards ? 1 : 0);
  }
  expect((await a.exec('grep', ['-r', token, '.git'])).status).toBe(1);

  await a.rejects('token-refused', () => sendRelay(a.context, { url: server.url, token: 'other' }));
  await a.rejects('invalid-field', () => sendRelay(a.context, { url: server.url.replace('http', 'ftp'), token }));
  await once(link.close(), 'close');
  await a.rejects('peer-unreachable', () => sendRelay(a.context, send));
  expect((await reconcile(a.context, {}, RELAY_JUDGES)).operations).toEqual([]);
});
