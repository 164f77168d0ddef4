// Puts each start of an agent, with its cost, in the ledger. Until then the start is in a private file, from which the
// next run records it if this one is killed. The record is a note, so it needs no claim and travels with the next push.

import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentRun } from '../../agents/runners/run-agent.js';
import { objectIn, type Usage } from '../../agents/runners/runner.js';
import { ifPresent, readFileIfPresent, savePrivateFile } from '../../files.js';
import type { AgentEnding, UsageAnnotation } from '../../generated/types.js';
import { orWarn } from '../../ledger/aftermath.js';
import type { Proposal } from '../../ledger/compose.js';
import { type Context, privatePath } from '../../ledger/context.js';
import { transact } from '../../ledger/transaction.js';
import { annotate } from '../../model/annotation.js';
import { roundCost } from '../../model/cost.js';
import type { Task } from '../../model/state.js';
import { digestOf } from '../../signing/canonical.js';
import { usageText } from '../../views/attempt-view.js';
import { Workplace } from '../workplace.js';
import { type Orphan, usageOfOrphan } from './orphan-usage.js';

type Output = Pick<Orphan, 'folder' | 'earlier'>;

/** A start as it is kept until the ledger has it. */
export interface KeptStart extends Output {
  usage: UsageAnnotation;
}

export type KeepStart = (start: KeptStart) => void;

interface Unrecorded {
  /** The task's uid. */
  task: string;
  usage: UsageAnnotation;
}

export class UsageRecord {
  readonly usage: UsageAnnotation;
  private readonly output: Output;
  private readonly context: Context;
  private readonly owner: Task | KeepStart;

  /** Where the ledger has no task yet, a function keeps the start, for the write that makes one. */
  constructor(
    context: Context,
    owner: Task | KeepStart,
    { role, agent, log }: Pick<UsageAnnotation, 'role' | 'agent' | 'log'>,
    output: Output,
  ) {
    this.context = context;
    this.owner = owner;
    this.output = output;
    const task = typeof owner === 'function' ? undefined : owner;
    this.usage = {
      role,
      agent,
      log,
      startedAt: context.now().toISOString(),
      durationMs: 0,
      ending: 'lost',
      costUsd: null,
      inputTokens: null,
      outputTokens: null,
      under: (role === 'reviewer' ? task?.submission?.id : task?.claim?.id) ?? null,
    };
    this.save();
  }

  /** Takes what the agent has reported so far. */
  update(reported: Usage | null): void {
    const before = this.usage.costUsd;
    this.measure(reported);
    if (this.usage.costUsd !== before) this.save();
  }

  async close(ending: AgentEnding): Promise<void> {
    this.measure(null);
    this.usage.ending = ending;
    this.save();
    if (typeof this.owner !== 'function') await record(this.context, { task: this.owner.uid, usage: this.usage });
  }

  private measure(reported: Usage | null): void {
    const { usage } = this;
    usage.durationMs = Math.max(0, this.context.now().getTime() - Date.parse(usage.startedAt));
    if (reported) Object.assign(usage, amountsOf(reported));
  }

  private save(): void {
    const { context, owner, usage } = this;
    const start = { usage, ...this.output };
    if (typeof owner === 'function') owner(start);
    else savePrivateFile(pathOf(context, usage), JSON.stringify({ task: owner.uid, ...start }), { durable: false });
  }
}

export function usageStatement(task: string, usage: UsageAnnotation): Proposal {
  return { type: 'note', subject: task, preconditions: {}, body: { text: usageText(usage) }, ...annotate({ usage }) };
}

export function endingOf({ outcome, stopped }: AgentRun): AgentEnding {
  return outcome === 'killed' && stopped === 'interrupted' ? 'stopped' : outcome;
}

/** Records the starts that an earlier run could not. Call it only under the run's lock, while no agent works. */
export async function recordLeftovers(context: Context): Promise<void> {
  const folder = folderOf(context);
  for (const name of (ifPresent(() => readdirSync(folder)) ?? []).sort()) {
    const path = join(folder, name);
    const start = objectIn<Unrecorded & Output>(readFileIfPresent(path)?.toString() ?? '');
    if (start?.usage && path === pathOf(context, start.usage)) {
      const usage = await withLateReport(context, start, (total) => keepTotal(context, start, total));
      await record(context, { task: start.task, usage });
    } else rmSync(path, { force: true });
  }
}

function keepTotal(context: Context, { task, usage: { agent } }: Unrecorded, total: Usage): void {
  for (const place of Workplace.all(context)) {
    const { conversation } = place.mark;
    if (place.mark.task === task && conversation?.agent === agent)
      place.update({ conversation: { ...conversation, usage: total } });
  }
}

/** The start's usage, with what its agent reported after the process that started it was killed. */
export async function withLateReport(
  context: Context,
  start: KeptStart,
  onTotal: (total: Usage) => void,
): Promise<UsageAnnotation> {
  const { usage } = start;
  if (usage.ending !== 'lost') return usage;
  const late = await orWarn(context, `the last output of ${usage.agent} was not read`, () =>
    usageOfOrphan(context, { ...start, agent: usage.agent }, onTotal),
  );
  return late && (late.costUsd ?? 0) >= (usage.costUsd ?? 0) ? { ...usage, ...amountsOf(late) } : usage;
}

/** A user's own program reports no tokens. */
function amountsOf({ costUsd, inputTokens, outputTokens }: Usage): Partial<UsageAnnotation> {
  const hasTokens = inputTokens + outputTokens > 0;
  return {
    costUsd: costUsd === null ? null : roundCost(costUsd),
    inputTokens: hasTokens ? Math.round(inputTokens) : null,
    outputTokens: hasTokens ? Math.round(outputTokens) : null,
  };
}

/** The operation's id comes from the log's, so a kill between the write and the removal cannot count a cost twice. */
async function record(context: Context, { task, usage }: Unrecorded): Promise<void> {
  await orWarn(context, `what ${usage.agent} has used is left for the next run to record`, async () => {
    await transact(context, {
      verb: 'run',
      request: { operation: digestOf({ task, log: usage.log }) },
      decide: () => [usageStatement(task, usage)],
    });
    rmSync(pathOf(context, usage), { force: true });
  });
}

function folderOf({ repository }: Context): string {
  return privatePath(repository, 'run', 'unrecorded');
}

function pathOf(context: Context, { log }: UsageAnnotation): string {
  return join(folderOf(context), `${log}.json`);
}
