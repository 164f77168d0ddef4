// Checks on a request that may tighten from one release to the next, and so are no part of a replay.

import { type HandoffError, invalid } from '../errors.js';
import { LIMITS } from '../limits.js';
import { MERGE_QUEUE } from '../model/stage.js';
import { portableText } from '../workspace/portable.js';
import { SecretVariables } from '../workspace/secret-variables.js';
import { findSecretAmong, kindOfVariable } from '../workspace/secrets.js';
import type { Proposal, Step } from './compose.js';
import type { Context } from './context.js';

/** What every write takes, besides its own fields. */
export interface WriteOptions {
  /** Makes the command repeatable: the same request again returns the first receipt, and writes nothing. */
  operation?: string;
  /** Change ownership without asking the home remote. The change is provisional. */
  offline?: boolean;
  /** What looks like a secret in this request is not one. */
  allowSecret?: boolean;
}

const OPTION_NAMES = new Set<string>(['operation', 'offline', 'allowSecret'] satisfies (keyof WriteOptions)[]);
const LABEL_LENGTH = 200;
/** These only pick something out, and are never stored as they were given. */
const SELECTORS = new Set(['task', 'sha256', 'commit', 'fingerprint', 'publicKey', 'expect', 'path']);
/** The fields of an envelope's body in which people write freely. */
const PROSE = new Set(['title', 'body', 'text', 'reason', 'result', 'context', 'missing']);
/** The fields of a body or an annotation that may hold a program's words, or the name of a branch or a file. */
const OBSERVED = new Set(['text', 'reason', 'reasons', 'result', 'message', 'output', 'branch', 'path', 'paths']);
const NOT_CONTEXT: [what: string, pattern: RegExp][] = [
  ['a patch', /^(diff --git \S+ \S|@@ -\d+(,\d+)? \+\d+(,\d+)? @@|--- \S.*\r?\n\+\+\+ \S|\*\*\* Begin Patch)/m],
  ['a transcript', /"role"\s*:\s*"assistant"|^(Human|User): [\s\S]*^Assistant: /m],
];

/** The request as it was given, less the options that say how to carry it out. */
export function substanceOf(request: WriteOptions): Record<string, unknown> {
  const fields = Object.entries(request).filter(([name]) => !OPTION_NAMES.has(name));
  return JSON.parse(JSON.stringify(Object.fromEntries(fields)));
}

/** Runs before anything is written or run. */
export async function admit(context: Context, request: WriteOptions): Promise<void> {
  assertLabel('the agent name', context.agent);
  if (request.operation !== undefined) assertLabel('the operation id', request.operation);
  const fields = Object.fromEntries(Object.entries(request).filter(([name]) => !SELECTORS.has(name)));
  assertSummary({ context: fields.context, goal: fields.goal, next: fields.next });
  // A header or a password may be split over the words of a command.
  const command = Array.isArray(fields.command) ? fields.command.join(' ') : fields.command;
  const texts = [...textsOf({ ...fields, command, agent: context.agent })];
  const { env } = context.repository.git;
  const variables = new SecretVariables(env);
  for (const { field, text } of variables.areBinding ? texts : []) {
    const name = variables.foundIn(text);
    if (name) throw likelySecret(field, kindOfVariable(name), '');
  }
  const found = request.allowSecret ? undefined : await findSecretAmong(texts, env);
  if (found) throw likelySecret(found.field, found.kind, "; if it is no secret, add '--allow-secret'");
}

/** The error names the field, never the value. */
function likelySecret(field: string, kind: string, wayRound: string): HandoffError {
  return invalid('likely-secret', `${field} looks as if it holds ${kind}, so nothing was written`, {
    data: { field, kind },
    hint: `take it out, as the ledger can never forget it${wayRound}`,
  });
}

/** A handoff says what was meant and decided. It is no place for the conversation or the code. */
function assertSummary(fields: object): void {
  for (const { field, text } of textsOf(fields)) {
    const [what] = NOT_CONTEXT.find(([, pattern]) => pattern.test(text.slice(0, LIMITS.context))) ?? [];
    if (!what) continue;
    throw invalid('not-a-summary', `${field} holds ${what}, which a handoff never does`, {
      data: { field },
      hint: "say what was done and why; send code with 'yield --carry', and output with 'capture'",
    });
  }
}

function* textsOf(value: unknown, field = ''): Iterable<{ field: string; text: string }> {
  if (typeof value === 'string') yield { field, text: value };
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return;
  for (const [key, inner] of Object.entries(value)) {
    // Any other key is a user's text, which is checked and never repeated.
    const isName = /^[\w ]{1,19}$|^[a-z_]+$/.test(key);
    if (!isName) yield { field: `a key of ${field}`, text: key };
    yield* textsOf(inner, isName ? `${field}${field && '.'}${key}` : field);
  }
}

/**
 * The step as it may be stored. This machine's worktree and home folder become `.` and `~`. The value of a secret variable
 * becomes its name: `admit` has refused one in the request, but a step also holds what programs said, and names from git.
 */
export function storableStep(context: Context, step: Step, { allowSecret }: WriteOptions): Step {
  const variables = new SecretVariables(context.repository.git.env);
  const portable = (text: string): string => {
    const stored = portableText(context.repository, context.home, text);
    if (stored !== text) context.warn("paths of this machine are stored as '.' (the worktree) and '~' (home)");
    return stored;
  };
  const mask = (text: string): string => (allowSecret && !variables.areBinding ? text : variables.mask(text));
  const storable = (proposal: Proposal): Proposal => {
    // A relay's texts are bound by digests that another installation holds.
    if (['relay', 'stage'].includes(proposal.type)) return proposal;
    const body = rewrite(proposal.body, PROSE, portable);
    return rewrite({ ...proposal, body }, OBSERVED, mask) as Proposal;
  };
  return typeof step === 'function' ? (earlier, board): Proposal => storable(step(earlier, board)) : storable(step);
}

/** A copy in which `change` has been applied to every string in one of the fields, at any depth. */
function rewrite(value: unknown, fields: Set<string>, change: (text: string) => string, isInField = false): unknown {
  if (typeof value === 'string') return isInField ? change(value) : value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => rewrite(item, fields, change, isInField));
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key, rewrite(inner, fields, change, isInField || fields.has(key))]),
  );
}

export function assertLabel(field: string, value: string): void {
  if (value.trim() !== '' && value.length <= LABEL_LENGTH && !/\p{Cc}/u.test(value)) return;
  throw invalid('invalid-field', `${field} must be one line of 1 to ${LABEL_LENGTH} characters`, { data: { field } });
}

/** Checks a worker's or a receiver's name. The merge queue's is refused, as its bearer would pass for a lander, or wait for ever. */
export function assertWorkerName(field: string, name: string): void {
  assertLabel(field, name);
  if (name === MERGE_QUEUE)
    throw invalid('invalid-field', `${field} cannot be '${MERGE_QUEUE}', which is reserved for 'submit' and 'land'`, {
      data: { field },
    });
}
