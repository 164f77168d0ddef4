// Whether a broker serves a request. Pure.
import { findTask } from '../actions/find-task.js';
import type { Verb } from '../agents/performer.js';
import { type HandoffError, invalid, refused } from '../errors.js';
import type { AgentRole, BrokerFields, BrokerRequest } from '../generated/types.js';
import { validate } from '../generated/validators/input/broker-request.js';
import { LIMITS } from '../limits.js';
import type { Board } from '../model/board.js';
import { liveSubmission } from '../model/stage.js';
import type { Task } from '../model/state.js';
import { assertShape, parseJson } from '../shapes.js';
import { decodeText } from '../workspace/input.js';
import { notServed, PROTOCOL } from './protocol.js';
import { type Field, type Row, SERVED } from './served.js';

/** Whom a broker acts for, and on what. No request can change it. */
export interface Mandate {
  role: AgentRole;
  agent: string;
  /** The task as it was when the agent was started, with the claim that the run made for it. */
  task: Pick<Task, 'uid' | 'name' | 'claim'>;
  /** The identities of the tasks that were added through this broker. */
  added: ReadonlySet<string>;
}

/** The fields that no row lists, as the command line spells them. Each would reach beyond one task's work. */
const WITHHELD: Partial<Record<Field, string>> = {
  allowSecret: '--allow-secret',
  share: '--share',
  claim: '--claim',
  acceptance: '--acceptance',
  repos: '--repo',
  scanRepositories: '--require-scan with repositories',
};

export function parseRequest(bytes: Uint8Array): BrokerRequest {
  const value = parseJson(decodeText(bytes, 'the request'), 'the request', LIMITS.jsonValues);
  const protocol = (value as { protocol?: unknown } | null)?.protocol;
  if (typeof protocol === 'number' && protocol !== PROTOCOL)
    throw invalid('malformed-request', 'the request comes from another version of git-handoff than the run', {
      hint: 'install the same version inside the sandbox as outside it',
    });
  return assertShape(validate, value, 'the request');
}

/** The row that serves a request. It needs no board, so most refusals cost nothing. */
export function rowFor({ verb, agent, fields }: BrokerRequest, mandate: Mandate): Row {
  const { name } = mandate.task;
  if (agent !== mandate.agent) throw foreign(`this sandbox acts only as '${mandate.agent}'`, name, "leave '--as' out");
  const row = Object.hasOwn(SERVED, verb) ? SERVED[verb as Verb] : undefined;
  if (!row) throw notServed(`'${verb}'`, name);
  if (mandate.role !== 'worker' && row.changes !== 'nothing')
    throw refused('not-served', `'${verb}' is not available to the ${mandate.role} of '${name}', who may only read`, {
      data: { task: name },
      hint: `end your reply with ${mandate.role === 'reviewer' ? "'Verdict: approve' or 'Verdict: reject'" : 'the JSON block that you were asked for'}`,
    });
  const given = (Object.keys(fields) as Field[]).filter((field) => fields[field] !== false);
  const extra = given.find((field) => !row.fields.includes(field));
  if (extra) throw notServed(WITHHELD[extra] ?? `'${verb}' with '${extra}'`, name);
  const missing = row.required?.find((field) => fields[field] === undefined);
  if (missing) throw invalid('invalid-field', `the request: '${missing}' is missing`, { data: { field: missing } });
  return row;
}

/** The fields of a write to the ledger. They name the task exactly, so the action cannot take another for it. */
export function boundFields(row: Row, fields: BrokerFields, mandate: Mandate, board: Board): BrokerFields {
  const own = board.requireTask(mandate.task.uid);
  const bound = { ...fields };
  if (row.changes !== 'new') {
    const task = fields.task === undefined ? own : findTask(board, fields.task);
    const isInReach = row.changes === 'own' ? task.uid === own.uid : isFamily(task, mandate, board);
    if (!isInReach) throw foreign(`the sandbox of '${own.name}' cannot change '${task.name}'`, task.name);
    if (row.sparesOthersWork) assertNotOthersWork(task, mandate);
    // A lone word that names a task is a note without its text, which the action refuses only if no task is named.
    const lacksText = row === SERVED.note && fields.task === undefined && namesTask(board, fields.text);
    if (!lacksText) bound.task = task.name;
  }
  // A generation would let the agent act under a later claim of the same name.
  if (fields.generation !== undefined && fields.generation !== mandate.task.claim?.generation)
    throw foreign(`generation ${fields.generation} is not this sandbox's claim on '${own.name}'`, own.name);
  if (typeof fields.parent === 'string') {
    // A task cannot be finished before its parts, so a new part would hold another's task up.
    const parent = findTask(board, fields.parent);
    if (!isFamily(parent, mandate, board))
      throw foreign(`the sandbox of '${own.name}' cannot give '${parent.name}' a part`, parent.name);
    bound.parent = parent.name;
  }
  return bound;
}

function namesTask(board: Board, text = ''): boolean {
  return /^[\w.-]+$/.test(text) && board.uidNamed(text) !== undefined;
}

function isFamily(task: Task, { task: own, added }: Mandate, board: Board): boolean {
  if (added.has(task.uid)) return true;
  const ancestors = new Set([task.uid]);
  for (const uid of ancestors) {
    const { parent } = board.requireTask(uid).definition;
    if (parent) ancestors.add(parent);
  }
  return ancestors.has(own.uid);
}

function assertNotOthersWork(task: Task, { task: own }: Mandate): void {
  const { name, uid, claim } = task;
  if (liveSubmission(task)) throw foreign(`'${name}' is submitted, so this sandbox can no longer change it`, name);
  if (claim && !(uid === own.uid && claim.generation === own.claim?.generation))
    throw foreign(`'${name}' is held by '${claim.holder.agent}' outside this sandbox`, name);
}

function foreign(message: string, task: string, hint?: string): HandoffError {
  return refused('foreign-request', message, {
    data: { task },
    hint: hint ?? "to record other work, run 'git handoff add TITLE --found-during ID'",
  });
}
