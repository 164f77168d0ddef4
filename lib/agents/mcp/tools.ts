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
import type { Caveat, HandoffContext, TaskWriteReply } from '../../generated/types.js';
import { submit } from '../../landing/submit.js';
import type { Context } from '../../ledger/context.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import { submittedText } from '../../views/landing-text.js';
import { memoryTable } from '../../views/memory-text.js';
import { showText } from '../../views/show-text.js';
import { describeStanding, taskTable } from '../../views/task-text.js';
import { lines } from '../../views/text.js';
import { forgetMemory, listMemory, readMemory, writeMemory } from '../memory.js';
import { primeFrom } from '../prime.js';

export interface Tool<Args = never> {
  description: string;
  /** `read` changes nothing. `write` and `read` also take the caller's folder; memory is bound at launch. */
  access: 'read' | 'write' | 'read-memory' | 'write-memory';
  properties: Record<string, object>;
  required?: string[];
  run(context: Context, args: Args): string | Promise<string>;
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

type Update = (context: Context, request: TaskArgs & { generation?: number }, text?: string) => Promise<TaskWriteReply>;

const UPDATES = {
  note: (context, { task, operation }, text) => note(context, { task, operation, text: requireText('text', text) }),
  renew: (context, request) => renew(context, request),
  done: (context, request, result) => done(context, { ...request, result }),
  release: (context, request, reason) => release(context, { ...request, reason }),
  block: (context, request, text) => block(context, { ...request, reason: requireText('text', text) }),
  ask_human: (context, request, text) => block(context, { ...request, reason: requireText('text', text), human: true }),
  abandon: (context, request, text) => abandon(context, { ...request, reason: requireText('text', text) }),
  close: (context, { task, operation }, reason) => close(context, { task, operation, reason }),
} satisfies Record<string, Update>;

export const TOOLS: Record<string, Tool> = {
  status: {
    description: 'What you hold, what is handed off in this worktree, new results, and the top ready tasks.',
    access: 'read',
    properties: {},
    run: async (context) => primeFrom(context, (await readSnapshot(context)).board).brief,
  },
  list: {
    description: 'List unfinished tasks, all tasks, or those ready to claim.',
    access: 'read',
    properties: { which: choice('unfinished', 'all', 'ready'), labels: TEXTS, search: TEXT, limit: COUNT },
    async run(
      context,
      { which, labels, search, limit = LISTED }: { which?: string; labels?: string[]; search?: string; limit?: number },
    ) {
      if (which === 'ready' && search !== undefined) throw invalid('usage', 'ready tasks cannot be searched');
      const { tasks, total } = await (which === 'ready'
        ? ready(context, { labels, limit })
        : list(context, { all: which === 'all', labels, search, limit }));
      return lines(tasks.length > 0 && taskTable(tasks, context.now()), `${tasks.length} of ${total} shown.`);
    },
  },
  show: {
    description: 'Read a task with its notes and evidence. With handoff, check its handoff and read the brief instead.',
    access: 'read',
    properties: { task: TEXT, handoff: FLAG },
    run: async (context, { task, handoff }: { task?: string; handoff?: boolean }) =>
      handoff ? (await inspect(context, { task })).brief : showText(await show(context, { task }), context.now()),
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
    run: async (context, request: Parameters<typeof add>[1]) => standing(context, await add(context, request)),
  },
  claim: {
    description: 'Become the only holder of a task. With no task, take the first ready one.',
    access: 'write',
    properties: { task: TEXT },
    async run(context, { task, operation }: TaskArgs) {
      const reply = await (task === undefined
        ? claimReady(context, { operation })
        : claim(context, { task, operation }));
      return lines(standing(context, reply), reply.brief);
    },
  },
  update: {
    description:
      'Act on a task. text is the note, result, question or reason. done needs evidence, as submit does. close withdraws a handoff.',
    access: 'write',
    properties: { action: choice(...Object.keys(UPDATES)), task: TEXT, text: TEXT, generation: COUNT },
    required: ['action'],
    run: async (context, { action, text, ...request }: TaskArgs & { action: keyof typeof UPDATES; text?: string }) =>
      standing(context, await (UPDATES[action] as Update)(context, request, text)),
  },
  submit: {
    description:
      "Send your committed work to be reviewed and landed. First run 'git handoff capture --required' in the shell.",
    access: 'write',
    properties: { task: TEXT, result: TEXT, decisions: TEXTS, risks: TEXTS },
    async run(context, { decisions, risks, ...request }: TaskArgs & HandoffContext & { result?: string }) {
      return submittedText((await submit(context, { ...request, context: { decisions, risks } })).task);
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
    async run(context, args: TaskArgs & HandoffContext & HandoffContext['progress']) {
      const { decisions, constraints, risks, blockers, done: finished, in_progress: begun, ...request } = args;
      const progress = finished || begun ? { done: finished, in_progress: begun } : undefined;
      const reply = await yieldTask(context, {
        ...request,
        context: { decisions, constraints, risks, blockers, progress },
      });
      return lines(standing(context, reply), `The user starts the receiver with: ${reply.start}`);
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
    async run(context, request: TaskArgs & { acknowledge?: Caveat[]; apply?: boolean }) {
      const reply = await resume(context, request);
      return lines(standing(context, reply), reply.brief);
    },
  },
  memory_read: {
    description: 'Read an entry of your private memory. With no name, list them.',
    access: 'read-memory',
    properties: { name: TEXT },
    run: (context, { name }: { name?: string }) =>
      name === undefined ? memoryTable(listMemory(context), context.now()) : readMemory(context, { name }).text,
  },
  memory_write: {
    description: 'Save or replace an entry of your private memory, or forget it. It is never shared.',
    access: 'write-memory',
    properties: { name: TEXT, text: TEXT, forget: FLAG },
    required: ['name'],
    run(context, { name, text, forget }: { name: string; text?: string; forget?: boolean }) {
      if (!forget) return `Saved '${writeMemory(context, { name, text: text ?? '' }).entry.name}'.`;
      if (text !== undefined) throw invalid('usage', 'text and forget cannot be used together');
      return `Forgot '${forgetMemory(context, { name }).entry.name}'.`;
    },
  },
};

function standing(context: Context, { task, receipt }: TaskWriteReply): string {
  const generation = task.claim ? ` (generation ${task.claim.generation})` : '';
  return `${receipt.replayed ? 'That had already happened. ' : ''}'${task.id}' is now ${describeStanding(task, context.now())}${generation}.`;
}
