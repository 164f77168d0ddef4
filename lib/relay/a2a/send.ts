import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { resolve } from 'node:path';
import { HandoffError, invalid, isSystemError, refused, unavailable } from '../../errors.js';
import type { A2AResponse, RelayExport, RelaySendReply, SendEffect } from '../../generated/types.js';
import { validate } from '../../generated/validators/input/a2a-response.js';
import { assertLabel, type WriteOptions } from '../../ledger/admission.js';
import { type Context, callerOf } from '../../ledger/context.js';
import { dropIntent, listIntents, saveIntent, settleIntent } from '../../ledger/intents.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import { LIMITS } from '../../limits.js';
import { shellLine } from '../../model/command-line.js';
import { assertShape, parseJson } from '../../shapes.js';
import { decodeText, readInput } from '../../workspace/input.js';
import { importRelay, toExport } from '../exchange.js';
import { findSeat, type RelayRequest } from '../seat.js';
import { A2A_VERSION, contentOf, exportPart, JSON_TYPE, LOOPBACK, parseToken, RPC_ERRORS } from './protocol.js';

export interface SendRequest extends RelayRequest, WriteOptions {
  url: string;
  token: string;
  /** Where `reconcile` can read the token again, to ask the peer what arrived. */
  tokenFile?: string;
}

/** Sends this side's export once, and imports the one that the peer answers with. */
export async function sendRelay(context: Context, request: SendRequest): Promise<RelaySendReply> {
  const { repository } = context;
  const { url: address, token: secret, tokenFile, ...options } = request;
  const { operation = randomUUID() } = options;
  assertLabel('the operation id', operation);
  const url = loopbackUrl(address);
  const token = parseToken(secret);
  const { board } = await readSnapshot(context);
  const { name, relay } = findSeat(context, board, request.relay);
  const document = toExport(board, relay);

  const { key, agent } = callerOf(context);
  const effect = {
    kind: 'send',
    relay: name,
    stages: document.stages.length,
    url: url.href,
    tokenFile: tokenFile ? resolve(tokenFile) : null,
  } satisfies SendEffect;
  const time = context.now().toISOString();
  const intent = saveIntent(repository, { operation, key, agent, verb: 'relay send', time, effect });
  const message = { messageId: randomUUID(), role: 'ROLE_USER', parts: [exportPart(document)] };
  const answer = await call(url, token, 'SendMessage', { message }).then(
    (result) => result.message,
    (error: unknown) => {
      if (error instanceof HandoffError && error.code === 'no-answer') return void context.warn(error.message);
      dropIntent(repository, intent);
      throw error;
    },
  );
  if (!answer) {
    throw unavailable('outcome-unknown', 'the peer did not confirm, so it may or may not have the stages', {
      data: { operation },
      hint: `run: git handoff reconcile ${shellLine([operation])}`,
    });
  }
  // An export contains every earlier stage, so this success also settles earlier sends whose outcome was unknown.
  for (const open of listIntents(repository, 'open')) {
    const covered = open.effect.relay === name && Number(open.effect.stages) <= effect.stages;
    if (open.effect.kind === 'send' && covered) settleIntent(repository, open, 'happened');
  }
  const theirs = contentOf(answer.parts[0] ?? {});
  const taken = await importRelay(context, { ...options, operation: undefined, relay: name, document: theirs });
  return { relay: taken.relay, operation, delivered: answer.metadata.imported, imported: taken.imported };
}

/** Asks the peer how many stages it holds. Nothing is written on either side. */
export async function stagesAtPeer(relay: string, address: string, tokenFile: string): Promise<number> {
  const token = parseToken(decodeText(await readInput(tokenFile, 'the token file', LIMITS.text), 'the token file'));
  const { artifacts } = await call(loopbackUrl(address), token, 'GetTask', { id: relay });
  const stages = (contentOf(artifacts?.[0]?.parts[0] ?? {}) as Partial<RelayExport> | undefined)?.stages;
  if (Array.isArray(stages)) return stages.length;
  throw unavailable('no-answer', 'the answer holds no export');
}

/** Accepts only a loopback address, because the token and the replies travel unencrypted. */
function loopbackUrl(address: string): URL {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.hostname === 'localhost') url.hostname = LOOPBACK;
  if (url?.protocol === 'http:' && [LOOPBACK, '[::1]'].includes(url.hostname) && !url.username && !url.password)
    return url;
  throw invalid('invalid-field', `the url must be http on loopback, such as http://${LOOPBACK}:PORT/`, {
    data: { field: 'url' },
    hint: "reach another machine through a tunnel, such as 'ssh -L', or use 'git handoff relay export'",
  });
}

/** Throws `no-answer` where the call may have had its effect, and any other code where it had none. */
async function call(
  url: URL,
  token: string,
  method: string,
  params: object,
): Promise<NonNullable<A2AResponse['result']>> {
  const { status, body } = await post(url, token, JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })).catch(
    (cause: Error) => {
      if (!isSystemError(cause) || cause.syscall !== 'connect')
        throw unavailable('no-answer', `${url.href} did not answer: ${cause.message}`, { cause });
      const hint = "run 'git handoff relay serve' on the other side";
      throw unavailable('peer-unreachable', `cannot connect to ${url.href}: ${cause.code}`, { cause, hint });
    },
  );
  if (status === 401)
    throw refused('token-refused', 'the peer refused the token', { hint: 'give both sides the same token file' });
  if (status >= 300 && status < 500) throw refused('peer-refused', `the peer answered with HTTP status ${status}`);

  const { result, error } = readResponse(body);
  if (result) return result;
  // Whatever listens there could repeat the token in its answer.
  const said = error?.message.replaceAll(token, '[token]') ?? `HTTP status ${status}, and no A2A answer`;
  if (!error || error.code === RPC_ERRORS.internal) throw unavailable('no-answer', `the peer failed: ${said}`);
  const reason = Array.isArray(error.data) ? error.data[0]?.reason : undefined;
  const known = typeof reason === 'string' && /^[a-z-]+$/.test(reason) && reason !== token;
  throw refused('peer-refused', `the peer refused: ${said}`, { data: { reason: known ? reason : null } });
}

function readResponse(body: Buffer): A2AResponse {
  try {
    return assertShape(validate, parseJson(body.toString(), 'the answer', LIMITS.jsonValues), 'the answer');
  } catch (error) {
    if (error instanceof HandoffError) return {};
    throw error;
  }
}

/** Follows no redirect, and uses no proxy. */
async function post(url: URL, token: string, text: string): Promise<{ status: number; body: Buffer }> {
  const headers = { authorization: `Bearer ${token}`, 'content-type': JSON_TYPE, 'a2a-version': A2A_VERSION };
  const signal = AbortSignal.timeout(3 * LIMITS.requestMs);
  const outgoing = httpRequest(url, { method: 'POST', headers, signal, agent: false });
  const [response] = (await once(outgoing.end(text), 'response')) as [IncomingMessage];
  // A server that refuses at once may close while we are still writing.
  outgoing.on('error', () => {});
  return { status: response.statusCode ?? 0, body: await readInput(response, 'the answer', LIMITS.relayExport) };
}
