// What a broker serves. A verb that has no row here is refused, and so is a field that its row does not list.
import { capture } from '../actions/evidence/capture.js';
import { captureRequired } from '../actions/evidence/capture-required.js';
import { cat } from '../actions/evidence/cat.js';
import { scan } from '../actions/evidence/scan.js';
import { scanBranches } from '../actions/evidence/scan-branches.js';
import { inbox } from '../actions/handoff/inbox.js';
import { inspect } from '../actions/handoff/inspect.js';
import { yieldTask } from '../actions/handoff/yield.js';
import { abandon } from '../actions/ownership/abandon.js';
import { block } from '../actions/ownership/block.js';
import { done } from '../actions/ownership/done.js';
import { release } from '../actions/ownership/release.js';
import { renew } from '../actions/ownership/renew.js';
import { ready } from '../actions/queue/ready.js';
import { add } from '../actions/tasks/add.js';
import { edit } from '../actions/tasks/edit.js';
import { list } from '../actions/tasks/list.js';
import { log } from '../actions/tasks/log.js';
import { note } from '../actions/tasks/note.js';
import { show } from '../actions/tasks/show.js';
import { forgetMemory, listMemory, readMemory, writeMemory } from '../agents/memory.js';
import type { Action, Verb } from '../agents/performer.js';
import { prime } from '../agents/prime.js';
import type { BrokerFields } from '../generated/types.js';
import { exportTasks } from '../importing/export.js';
import { review, reviewQueue } from '../landing/review.js';
import { submit } from '../landing/submit.js';
import { board } from '../reporting/board.js';
import { status } from '../upkeep/status.js';
import { whoami } from '../upkeep/whoami.js';
import { guardOwnWorktree } from './guard.js';

export type Field = keyof BrokerFields;

export interface Row {
  action: Action<never, object>;
  /**
   * What it may change: `nothing`, the agent's `memory`, a `new` task, the broker's `own` task, or any task of its `family`,
   * which is that task, its parts, and the tasks that were added through this broker.
   */
  changes: 'nothing' | 'memory' | 'new' | 'own' | 'family';
  fields: Field[];
  required?: Field[];
  /** It looks at the worktree's commits or index, so those of the sandbox are taken in first. */
  looksAtGit?: boolean;
  /** The action lets others than a task's holder do this, so the broker refuses it for work that is submitted or another's. */
  sparesOthersWork?: boolean;
}

const WRITE: Field[] = ['operation', 'offline'];
const HOLDER: Field[] = ['task', 'generation', ...WRITE];
const EVIDENCE: Field[] = ['private', 'timeoutMs', ...HOLDER];
const DEFINITION: Field[] = [
  'title',
  'body',
  'priority',
  'labels',
  'after',
  'parent',
  'spec',
  'require',
  'requireScan',
  'deferUntil',
  'foundDuring',
];

const ROWS = {
  board: { action: board, changes: 'nothing', fields: ['limit'] },
  cat: { action: cat, changes: 'nothing', fields: ['sha256'], required: ['sha256'] },
  export: { action: exportTasks, changes: 'nothing', fields: [] },
  guard: { action: guardOwnWorktree, changes: 'nothing', fields: [] },
  inbox: { action: inbox, changes: 'nothing', fields: ['all'] },
  inspect: { action: inspect, changes: 'nothing', fields: ['task', 'budget'], looksAtGit: true },
  list: {
    action: list,
    changes: 'nothing',
    fields: ['all', 'states', 'labels', 'parent', 'agent', 'stage', 'search', 'limit'],
  },
  log: { action: log, changes: 'nothing', fields: ['task', 'types', 'limit', 'since'] },
  prime: { action: prime, changes: 'nothing', fields: ['budget'] },
  ready: { action: ready, changes: 'nothing', fields: ['labels', 'limit'] },
  review: { action: review, changes: 'nothing', fields: ['task', 'offline', 'colour'], required: ['task'] },
  'review queue': { action: reviewQueue, changes: 'nothing', fields: ['offline'] },
  'scan branches': { action: scanBranches, changes: 'nothing', fields: [], looksAtGit: true },
  show: { action: show, changes: 'nothing', fields: ['task'] },
  status: { action: status, changes: 'nothing', fields: [] },
  whoami: { action: whoami, changes: 'nothing', fields: [] },

  'memory list': { action: listMemory, changes: 'nothing', fields: [] },
  'memory read': { action: readMemory, changes: 'nothing', fields: ['name'], required: ['name'] },
  'memory write': { action: writeMemory, changes: 'memory', fields: ['name', 'text'], required: ['name'] },
  'memory forget': { action: forgetMemory, changes: 'memory', fields: ['name'], required: ['name'] },

  add: { action: add, changes: 'new', fields: ['id', 'ttlMs', ...DEFINITION, ...WRITE] },
  note: { action: note, changes: 'family', fields: ['task', 'text', ...WRITE] },
  edit: {
    action: edit,
    changes: 'family',
    fields: ['task', 'expectRevision', 'resolve', 'reason', ...DEFINITION, ...WRITE],
    sparesOthersWork: true,
  },

  abandon: { action: abandon, changes: 'own', fields: ['reason', ...HOLDER] },
  block: { action: block, changes: 'own', fields: ['reason', 'human', ...HOLDER] },
  release: { action: release, changes: 'own', fields: ['reason', ...HOLDER] },
  renew: { action: renew, changes: 'own', fields: ['ttlMs', 'reason', ...HOLDER] },
  capture: { action: capture, changes: 'own', fields: ['command', 'file', ...EVIDENCE], looksAtGit: true },
  'capture required': { action: captureRequired, changes: 'own', fields: EVIDENCE, looksAtGit: true },
  'scan for task': { action: scan, changes: 'own', fields: EVIDENCE, looksAtGit: true },
  scan: { action: scan, changes: 'nothing', fields: ['timeoutMs'], looksAtGit: true },
  done: { action: done, changes: 'own', fields: ['result', 'reason', ...HOLDER], looksAtGit: true },
  submit: { action: submit, changes: 'own', fields: ['result', 'push', 'context', ...HOLDER], looksAtGit: true },
  yield: {
    action: yieldTask,
    changes: 'own',
    fields: ['to', 'carry', 'context', 'goal', 'next', 'reason', ...HOLDER],
    looksAtGit: true,
    sparesOthersWork: true,
  },
} satisfies Record<Verb, Row>;

type RequestOf<Each> = Each extends Action<infer Request, object> ? NonNullable<Request> : never;

/** The verbs whose action takes a field that the schema of a request lacks. */
type Unfit = { [Each in Verb]: keyof RequestOf<(typeof ROWS)[Each]['action']> extends Field ? never : Each }[Verb];

/** Its type fails the build for such a verb, which would otherwise work outside a sandbox and be refused inside. */
export const SERVED: Record<Verb, Row> & Record<Unfit, never> = ROWS;
