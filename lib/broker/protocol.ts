// The channel between a sandbox and its broker is a folder, since a file crosses any sandbox or container that a socket may not.
//
//   requests/ID.json   The request. The client renames it into place, touches it while it waits, and then deletes it.
//   requests/ID.file   The bytes of a file that the request attaches.
//   requests/ID.stop   Asks for the request's command to be stopped. The reply still comes.
//   replies/ID         One frame to a line. The last is a result or an error.
//
// The sandbox can write only to requests/, and the broker writes only to replies/. It touches that folder while it has
// requests, so that a client can tell a slow broker from one that has gone.
import { join } from 'node:path';
import type { ErrorCode } from '../error-codes.js';
import { type ErrorKind, type HandoffError, refused } from '../errors.js';
import type { EvidenceView } from '../generated/types.js';

export const PROTOCOL = 1;

/** The longest text that a verb takes, with every character escaped, fits in it. */
export const REQUEST_BYTES: number = 4 * 1024 * 1024;

/** How often each side shows that it is still there. */
export const BEAT_MS = 1000;

export type RequestPart = 'json' | 'file' | 'stop';

export const REQUEST_PARTS: RequestPart[] = ['json', 'file', 'stop'];

export interface Failure {
  kind: ErrorKind;
  code: ErrorCode;
  message: string;
  hint: string | null;
  data: Record<string, unknown>;
}

/** Bytes are in base64. A result's fields that hold bytes travel beside it. */
export type Frame =
  | { type: 'warning'; message: string }
  | { type: 'start' }
  | { type: 'output'; bytes: string }
  | { type: 'report'; report: EvidenceView }
  | { type: 'result'; result: object; bytes: Record<string, string> }
  | { type: 'error'; error: Failure }
  | { type: 'bug'; message: string };

export function requestsIn(channel: string): string {
  return join(channel, 'requests');
}

export function repliesIn(channel: string): string {
  return join(channel, 'replies');
}

export function requestPath(channel: string, id: string, part: RequestPart): string {
  return join(requestsIn(channel), `${id}.${part}`);
}

export function replyPath(channel: string, id: string): string {
  return join(repliesIn(channel), id);
}

/** The id of the request that has this file name, if it is one. */
export function requestId(name: string): string | undefined {
  return /^([0-9a-f]{32})\.json$/.exec(name)?.[1];
}

export function notServed(what: string, task: string): HandoffError {
  return refused('not-served', `${what} is not available in the sandbox of '${task}'`, {
    data: { task },
    hint: "if a person must do it, ask: end your reply with a line that starts with 'Question:'",
  });
}
