// The part of A2A 1.0's JSON-RPC binding that a relay speaks.
import { invalid } from '../../errors.js';
import type { RelayDefinition, RelayExport } from '../../generated/types.js';
import { VERSION } from '../../generated/version.js';
import { LIMITS } from '../../limits.js';
import { parseJson } from '../../shapes.js';
import { decodeText } from '../../workspace/input.js';

export const A2A_VERSION = '1.0';
export const CARD_PATH = '/.well-known/agent-card.json';
export const JSON_TYPE = 'application/json';
export const LOOPBACK = '127.0.0.1';

export const RPC_ERRORS = {
  parse: -32700,
  invalidRequest: -32600,
  noSuchMethod: -32601,
  invalidParams: -32602,
  internal: -32603,
  noSuchTask: -32001,
  noPushNotifications: -32003,
  unsupportedOperation: -32004,
  unsupportedContent: -32005,
  unsupportedVersion: -32009,
} as const;

export interface Part {
  data?: unknown;
  raw?: string;
  mediaType?: string;
}

export function exportPart(document: RelayExport): Part {
  return { data: document, mediaType: JSON_TYPE };
}

/** Stages are signed in canonical form, so an export survives being a `data` part. `raw` is the file as it is. */
export function contentOf({ data, raw }: Part): unknown {
  return raw === undefined
    ? data
    : parseJson(decodeText(Buffer.from(raw, 'base64'), 'the export'), 'the export', LIMITS.jsonValues);
}

/** Room for the definition and every reply at its limit, each wholly escaped and then in base64. */
export function bodyLimit({ steps }: RelayDefinition): number {
  return (steps.length + 1) * 8 * LIMITS.text;
}

/** The agent card is served without the token, so it must say nothing about the relay. */
export function agentCard(url: string): object {
  const description = "Takes the signed stages of one agreed relay, and answers with this side's. It starts no work.";
  return {
    name: 'git-handoff relay',
    description,
    version: VERSION,
    supportedInterfaces: [{ url, protocolBinding: 'JSONRPC', protocolVersion: A2A_VERSION }],
    capabilities: { streaming: false, pushNotifications: false },
    defaultInputModes: [JSON_TYPE],
    defaultOutputModes: [JSON_TYPE],
    skills: [{ id: 'relay-exchange', name: 'Exchange relay stages', description, tags: ['relay'] }],
    securitySchemes: { bearer: { httpAuthSecurityScheme: { scheme: 'Bearer' } } },
    securityRequirements: [{ schemes: { bearer: { list: [] } } }],
  };
}

/** Reads the token from a file's text. The error never quotes it. */
export function parseToken(text: string): string {
  const token = text.trim();
  if (/^[\x21-\x7e]+$/.test(token) && token.length <= LIMITS.token) return token;
  throw invalid('invalid-field', `the token file must hold one word of 1 to ${LIMITS.token} ASCII characters`, {
    data: { field: 'token-file' },
    hint: 'make one with: openssl rand -hex 32 > FILE',
  });
}
