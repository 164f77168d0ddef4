// The server's tools. An agent sends their descriptions with every model request, so keep them short. None runs a
// command or reads a file that the caller names, because the server is outside the agent's sandbox.
import { close } from '../../actions/handoff/close.js';
import { inspect } from '../../actions/handoff/inspect.js';
import { resume } from '../../actions/handoff/resume.js';
import { yieldTask } from '../../actions/handoff/yield.js';
import { abandon } from '../../actions/ownership/abandon.js';
import { block } from '../../actions/ownership/block.js';
import { claim } from '../../actions/ownership/claim.js';
import { done } from '../../actions/ownership/done.js';
import { release } from '../../actions/ownership/release.js';
import { renew } from '../../actions/ownership/renew.js';
import { claimReady } from '../../actions/queue/claim-ready.js';
import { ready } from '../../actions/queue/ready.js';
import { requireText } from '../../actions/task-write.js';
import { add } from '../../actions/tasks/add.js';
import { list } from '../../actions/tasks/list.js';
import { note } from '../../actions/tasks/note.js';
import { show } from '../../actions/tasks/show.js';
import { invalid } from '../../errors.js';
import type { Caveat, HandoffContext, PrimeReply, TaskWriteReply } from '../../generated/types.js';
import { submit } from '../../landing/submit.js';
import type { Context } from '../../ledger/context.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import { submittedText } from '../../views/landing-text.js';
import { memoryTable } from '../../views/memory-text.js';
import { showText } from '../../views/show-text.js';
import { describeStanding, taskTable } from '../../views/task-text.js';
import { lines } from '../../views/text.js';
import { forgetMemory, listMemory, readMemory, writeMemory } from '../memory.js';
import type { Performer } from '../performer.js';
import { primeFrom } from '../prime.js';

export interface Tool<Args = never> {
  description: string;
  /** `read` changes nothing. `write` and `read` also take the caller's folder; memory is bound at launch. */
  access: 'read' | 'write' | 'read-memory' | 'write-memory';
  properties: Record<string, object>;
  required?: string[];
  run(performer: Performer, args: Args): string | Promise<string>;
}

interface TaskArgs {
  task?: string;
  operation?: string;
}

const TEXT = { type: 'string' };
const TEXTS = { type: 'array', items: TEXT };
const FLAG = { type: 'boolean' };
const COUNT = { type: 'integer', minimum: 0 };
const choice = (...values: string[]): object => ({ type: 'string', enum: values });
const LISTED = 20;

type Update = (
  performer: Performer,
  request: TaskArgs & { generation?: number },
  text?: string,
) => Promise<TaskWriteReply>;

const UPDATES = {
  note: (performer, { task, operation }, text) =>
    performer.perform('note', note, { task, operation, text: requireText('text', text) }),
  renew: (performer, request) => performer.perform('renew', renew, request),
  done: (performer, request, result) => performer.perform('done', done, { ...request, result }),
  release: (performer, request, reason) => performer.perform('release', release, { ...request, reason }),
  block: (performer, request, text) =>
    performer.perform('block', block, { ...request, reason: requireText('text', text) }),
  ask_human: (performer, request, text) =>
    performer.perform('block', block, { ...request, reason: requireText('text', text), human: true }),
  abandon: (performer, request, text) =>
    performer.perform('abandon', abandon, { ...request, reason: requireText('text', text) }),
  close: (performer, { task, operation }, reason) => close(performer.direct(), { task, operation, reason }),
} satisfies Record<string, Update>;

export const TOOLS: Record<string, Tool> = {
  status: {
    description: 'What you hold, what is handed off in this worktree, new results, and the top ready tasks.',
    access: 'read',
    properties: {},
    run: async (performer) => (await performer.perform('prime', primeStore, {})).brief,
  },
  list: {
    description: 'List unfinished tasks, all tasks, or those ready to claim.',
    access: 'read',
    properties: { which: choice('unfinished', 'all', 'ready'), labels: TEXTS, search: TEXT, limit: COUNT },
    async run(
      performer,
      { which, labels, search, limit = LISTED }: { which?: string; labels?: string[]; search?: string; limit?: number },
    ) {
      if (which === 'ready' && search !== undefined) throw invalid('usage', 'ready tasks cannot be searched');
      const { tasks, total } = await (which === 'ready'
        ? performer.perform('ready', ready, { labels, limit })
        : performer.perform('list', list, { all: which === 'all', labels, search, limit }));
      return lines(tasks.length > 0 && taskTable(tasks, new Date()), `${tasks.length} of ${total} shown.`);
    },
  },
  show: {
    description: 'Read a task with its notes and evidence. With handoff, check its handoff and read the brief instead.',
    access: 'read',
    properties: { task: TEXT, handoff: FLAG },
    run: async (performer, { task, handoff }: { task?: string; handoff?: boolean }) =>
      handoff
        ? (await performer.perform('inspect', inspect, { task })).brief
        : showText(await performer.perform('show', show, { task }), new Date()),
  },
  add: {
    description:
      'Create a task. require: commands that must pass before it is done. after: tasks that come first. foundDuring: the task that led to it.',
    access: 'write',
    properties: {
      title: TEXT,
      id: TEXT,
      body: TEXT,
      priority: { ...COUNT, maximum: 4 },
      labels: TEXTS,
      after: TEXTS,
      parent: TEXT,
      require: TEXTS,
      foundDuring: TEXT,
      claim: FLAG,
    },
    required: ['title'],
    run: async (performer, request: Parameters<typeof add>[1]) =>
      standing(await performer.perform('add', add, request)),
  },
  claim: {
    description: 'Become the only holder of a task. With no task, take the first ready one.',
    access: 'write',
    properties: { task: TEXT },
    async run(performer, { task, operation }: TaskArgs) {
      const reply = await (task === undefined
        ? claimReady(performer.direct(), { operation })
        : claim(performer.direct(), { task, operation }));
      return lines(standing(reply), reply.brief);
    },
  },
  update: {
    description:
      'Act on a task. text is the note, result, question or reason. done needs evidence, as submit does. close withdraws a handoff.',
    access: 'write',
    properties: { action: choice(...Object.keys(UPDATES)), task: TEXT, text: TEXT, generation: COUNT },
    required: ['action'],
    run: async (performer, { action, text, ...request }: TaskArgs & { action: keyof typeof UPDATES; text?: string }) =>
      standing(await (UPDATES[action] as Update)(performer, request, text)),
  },
  submit: {
    description:
      "Send your committed work to be reviewed and landed. First run 'git handoff capture --required' in the shell.",
    access: 'write',
    properties: { task: TEXT, result: TEXT, decisions: TEXTS, risks: TEXTS },
    async run(performer, { decisions, risks, ...request }: TaskArgs & HandoffContext & { result?: string }) {
      const { task } = await performer.perform('submit', submit, { ...request, context: { decisions, risks } });
      return submittedText(task, { isUnderRun: performer.isBrokered });
    },
  },
  yield: {
    description:
      'End your claim and hand the work over; then stop editing. next: one exact action. carry: send the files too. Holding no task, give a goal. Never include transcripts, secrets, raw output or patches.',
    access: 'write',
    properties: {
      task: TEXT,
      to: TEXT,
      next: TEXT,
      goal: TEXT,
      decisions: TEXTS,
      constraints: TEXTS,
      risks: TEXTS,
      blockers: TEXTS,
      done: TEXTS,
      in_progress: TEXTS,
      carry: FLAG,
      generation: COUNT,
    },
    async run(performer, args: TaskArgs & HandoffContext & HandoffContext['progress']) {
      const { decisions, constraints, risks, blockers, done: finished, in_progress: begun, ...request } = args;
      const progress = finished || begun ? { done: finished, in_progress: begun } : undefined;
      const reply = await performer.perform('yield', yieldTask, {
        ...request,
        context: { decisions, constraints, risks, blockers, progress },
      });
      return lines(standing(reply), `The user starts the receiver with: ${reply.start}`);
    },
  },
  resume: {
    description: 'Check a waiting handoff, claim its task and read the brief. Acknowledge only what a refusal names.',
    access: 'write',
    properties: {
      task: TEXT,
      acknowledge: { type: 'array', items: choice('degraded', 'drift', 'stale') },
      apply: FLAG,
    },
    async run(performer, request: TaskArgs & { acknowledge?: Caveat[]; apply?: boolean }) {
      const reply = await resume(performer.direct(), request);
      return lines(standing(reply), reply.brief);
    },
  },
  memory_read: {
    description: 'Read an entry of your private memory. With no name, list them.',
    access: 'read-memory',
    properties: { name: TEXT },
    run: async (performer, { name }: { name?: string }) =>
      name === undefined
        ? memoryTable(await performer.perform('memory list', listMemory, {}), new Date())
        : (await performer.perform('memory read', readMemory, { name })).text,
  },
  memory_write: {
    description: 'Save or replace an entry of your private memory, or forget it. It is never shared.',
    access: 'write-memory',
    properties: { name: TEXT, text: TEXT, forget: FLAG },
    required: ['name'],
    async run(performer, { name, text, forget }: { name: string; text?: string; forget?: boolean }) {
      if (!forget) {
        const { entry } = await performer.perform('memory write', writeMemory, { name, text: text ?? '' });
        return `Saved '${entry.name}'.`;
      }
      if (text !== undefined) throw invalid('usage', 'text and forget cannot be used together');
      const { entry } = await performer.perform('memory forget', forgetMemory, { name });
      return `Forgot '${entry.name}'.`;
    },
  },
};

/** Unlike `prime`, it says so where there is no store. */
async function primeStore(context: Context): Promise<PrimeReply> {
  return primeFrom(context, (await readSnapshot(context)).board);
}

function standing({ task, receipt }: TaskWriteReply): string {
  const generation = task.claim ? ` (generation ${task.claim.generation})` : '';
  return `${receipt.replayed ? 'That had already happened. ' : ''}'${task.id}' is now ${describeStanding(task, new Date())}${generation}.`;
}
