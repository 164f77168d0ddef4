// Answers one JSON-RPC request about one relay.
import { randomUUID } from 'node:crypto';
import { asHandoffError } from '../../errors.js';
import type { A2ARequest, RelayImportReply, RelayView } from '../../generated/types.js';
import { validate } from '../../generated/validators/input/a2a-request.js';
import type { Context } from '../../ledger/context.js';
import { LIMITS } from '../../limits.js';
import { assertShape, parseJson } from '../../shapes.js';
import { decodeText } from '../../workspace/input.js';
import { exportRelay, importRelay } from '../exchange.js';
import { A2A_VERSION, contentOf, exportPart, RPC_ERRORS } from './protocol.js';

export interface Service {
  context: Context;
  relay: string;
  /** Accept a reply that looks as if it holds a secret. No request can ask for this. */
  allowSecret?: boolean;
  onImport?: (reply: RelayImportReply) => void;
}

class RpcError extends Error {
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }
}

const UNSUPPORTED = /^(SendStreamingMessage|ListTasks|CancelTask|SubscribeToTask|GetExtendedAgentCard)$/;

export async function answerCall(service: Service, body: Buffer, version: unknown): Promise<object> {
  let id: A2ARequest['id'] | null = null;
  try {
    const request = assertShape(
      validate,
      parseJson(decodeText(body, 'the request'), 'the request', LIMITS.jsonValues),
      'the request',
    );
    id = request.id;
    // The version's patch number is ignored.
    if (typeof version !== 'string' || version.replace(/^(\d+\.\d+)\.\d+$/, '$1') !== A2A_VERSION)
      throw new RpcError(RPC_ERRORS.unsupportedVersion, `only A2A-Version ${A2A_VERSION} is supported`);
    return { jsonrpc: '2.0', id, result: await call(service, request) };
  } catch (error) {
    return { jsonrpc: '2.0', id, error: toRpcError(service, error, id !== null) };
  }
}

async function call(service: Service, { method, params = {} }: A2ARequest): Promise<object> {
  if (method === 'SendMessage') return sendMessage(service, params);
  if (method === 'GetTask') return getTask(service, params.id);
  if (/^\w+PushNotif\w+$/.test(method))
    throw new RpcError(RPC_ERRORS.noPushNotifications, `${method} is not supported`);
  if (UNSUPPORTED.test(method)) throw new RpcError(RPC_ERRORS.unsupportedOperation, `${method} is not supported`);
  throw new RpcError(RPC_ERRORS.noSuchMethod, 'there is no such method');
}

async function sendMessage(service: Service, { message }: NonNullable<A2ARequest['params']>): Promise<object> {
  const { context, relay, allowSecret } = service;
  if (!message) throw new RpcError(RPC_ERRORS.invalidParams, "'params.message' is missing");
  if (message.taskId) assertServed(service, message.taskId);
  const [part, another] = message.parts;
  if (!part || another || (part.data === undefined && part.raw === undefined))
    throw new RpcError(RPC_ERRORS.unsupportedContent, "no new task is accepted: send the relay's export as one part");
  const reply = await importRelay(context, { relay, document: contentOf(part), allowSecret });
  service.onImport?.(reply);
  const { document } = await exportRelay(context, { relay });
  return {
    message: {
      messageId: randomUUID(),
      contextId: document.digest,
      role: 'ROLE_AGENT',
      parts: [exportPart(document)],
      metadata: { imported: reply.imported, replayed: reply.receipt.replayed },
    },
  };
}

async function getTask(service: Service, id: string | undefined): Promise<object> {
  assertServed(service, id);
  const { relay, document } = await exportRelay(service.context, { relay: service.relay });
  const artifacts = [{ artifactId: 'export', parts: [exportPart(document)] }];
  return { id, contextId: relay.digest, status: { state: `TASK_STATE_${taskState(relay)}` }, artifacts };
}

function assertServed({ relay }: Service, id: string | undefined): void {
  if (id !== relay) throw new RpcError(RPC_ERRORS.noSuchTask, 'there is no such task');
}

/** The relay's state in A2A's terms. It comes from the signed stages alone, so it reveals nothing of a local run. */
function taskState({ state, stages, remaining, principal }: RelayView): string {
  if (state === 'complete') return 'COMPLETED';
  if (state === 'stopped') return stages.at(-1)?.disposition === 'decline' ? 'REJECTED' : 'FAILED';
  return remaining[0]?.principal === principal ? 'WORKING' : 'INPUT_REQUIRED';
}

function toRpcError({ context }: Service, error: unknown, understood: boolean): object {
  if (error instanceof RpcError) return { code: error.code, message: error.message };
  const failure = asHandoffError(error);
  context.warn(`a request was not accepted: ${failure?.message ?? (error as Error).stack}`);
  // The peer gets a general message for these errors, because their own may name a path on this machine.
  if (!failure || failure.kind === 'unavailable' || failure.code === 'no-key')
    return { code: RPC_ERRORS.internal, message: 'the server could not read or write its ledger' };
  const unread = failure.code === 'invalid-field' ? RPC_ERRORS.invalidRequest : RPC_ERRORS.parse;
  const info = { '@type': 'type.googleapis.com/google.rpc.ErrorInfo', domain: 'git-handoff', reason: failure.code };
  return { code: understood ? RPC_ERRORS.invalidParams : unread, message: failure.message, data: [info] };
}
