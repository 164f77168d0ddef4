// What a `plan` has so far, kept in this clone until the ledger has it. The same command finds it again, so a usage limit,
// Ctrl-C or a kill costs neither the agent's conversation, nor a reply that has arrived, nor the record of what was spent.
import { randomUUID } from 'node:crypto';
import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Conversation } from '../../agents/runners/run-agent.js';
import { objectIn } from '../../agents/runners/runner.js';
import { ifPresent, readFileIfPresent, savePrivateFile } from '../../files.js';
import type { GoalPlan, UsageAnnotation } from '../../generated/types.js';
import { type Context, privatePath } from '../../ledger/context.js';
import { DAY } from '../../limits.js';
import { digestOf } from '../../signing/canonical.js';
import { type KeptStart, withLateReport } from '../cost/usage-record.js';

export type PlannerReply = { plan: GoalPlan } | { question: string };

interface Progress {
  /** The id of the write, so that a kill just after it cannot make the plan twice. */
  operation: string;
  usage: UsageAnnotation[];
  /** The start that is not in `usage` yet. */
  latest?: KeptStart;
  conversation?: (Conversation & { agent: string }) | null;
  reply?: PlannerReply & { agent: string };
}

const KEPT_MS = 14 * DAY;

export class PlanDraft {
  /** A digest of the request. */
  readonly id: string;
  /** The user's own words, for a command that repeats the request. */
  readonly textPath: string;
  progress: Progress;
  private readonly folder: string;

  constructor(context: Context, request: { text: string; id: string | null; revises: string | null }) {
    this.id = digestOf({ ...request, text: request.text.trim(), caller: context.agent });
    this.folder = join(draftsFolder(context), this.id);
    this.textPath = join(this.folder, 'request.md');
    const found = objectIn<Progress>(readFileIfPresent(join(this.folder, 'progress.json'))?.toString() ?? '');
    this.progress = found?.operation && Array.isArray(found.usage) ? found : { operation: randomUUID(), usage: [] };
  }

  /** Removes the drafts that nobody has come back to, and returns the ids of the rest. */
  static sweep(context: Context): string[] {
    const folder = draftsFolder(context);
    return (ifPresent(() => readdirSync(folder)) ?? []).filter((id) => {
      const isLive = Date.now() - statSync(join(folder, id)).mtimeMs < KEPT_MS;
      if (!isLive) rmSync(join(folder, id), { recursive: true, force: true });
      return isLive;
    });
  }

  keepText(text: string): void {
    savePrivateFile(this.textPath, text);
  }

  update(change: Partial<Progress>): void {
    this.progress = { ...this.progress, ...change };
    savePrivateFile(join(this.folder, 'progress.json'), JSON.stringify(this.progress));
  }

  /** Adds the latest start to `usage`. If a kill cut it off, its agent's output says what it cost. */
  async countLatest(context: Context): Promise<void> {
    const { latest, usage } = this.progress;
    if (!latest) return;
    let { conversation } = this.progress;
    const counted = await withLateReport(context, latest, (total) => {
      if (conversation?.agent === latest.usage.agent) conversation = { ...conversation, usage: total };
    });
    this.update({ usage: [...usage, counted], latest: undefined, conversation });
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}

function draftsFolder({ repository }: Context): string {
  return privatePath(repository, 'plan', 'drafts');
}
