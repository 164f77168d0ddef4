// Renews a run's claims and saves their work, so that another machine can go on within minutes if this one vanishes.

import { packWork } from '../../actions/handoff/carry.js';
import { expiry, lifecycle } from '../../actions/task-write.js';
import { HandoffError, refused } from '../../errors.js';
import { isMidOperation } from '../../git/operation.js';
import { readRefs, swapRefs } from '../../git/refs.js';
import { pushRefs } from '../../git/transport.js';
import { noteStatement } from '../../landing/statements.js';
import { orWarn } from '../../ledger/aftermath.js';
import type { Proposal } from '../../ledger/compose.js';
import type { Context } from '../../ledger/context.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import { homeOf } from '../../ledger/sync/home.js';
import { pushLargeFiles } from '../../ledger/sync/large-files.js';
import { type DecisionInput, transact } from '../../ledger/transaction.js';
import { workRef } from '../../ledger/work-refs.js';
import { annotate } from '../../model/annotation.js';
import { WORK_REFS } from '../../model/layout.js';
import type { Claim } from '../../model/state.js';
import { observe } from '../../workspace/observe.js';
import { hasWork } from '../claims.js';
import type { HeldTask } from '../held-task.js';

interface Save {
  commit: string;
  /** What it was made from, so that unchanged work is not saved again. */
  state: string;
}

export class ClaimRenewer {
  private readonly context: Context;
  private readonly ttlMs: number;
  /** By task, the latest that the ledger names. */
  private readonly saves = new Map<string, Save>();
  /** Saves that a later one has replaced. Their refs go with the next push, or a night would leave thousands. */
  private replaced: string[] = [];

  constructor(context: Context, ttlMs: number) {
    this.context = context;
    this.ttlMs = ttlMs;
  }

  /** One push for all the work, and one or two for all the claims, by group commit. A claim that has ended meanwhile is passed over. */
  async renew(heldTasks: HeldTask[]): Promise<void> {
    const saves = await this.save(heldTasks);
    const agents = new Set(heldTasks.map(({ task }) => (task.claim as Claim).holder.agent));
    const writes = Array.from(agents, (agent) =>
      this.write({ ...this.context, agent }, saves, ({ board, time }) =>
        heldTasks.flatMap(({ task: { uid, claim } }): Proposal[] => {
          const task = board.requireTask(uid);
          if (!claim || claim.holder.agent !== agent || task.claim?.id !== claim.id) return [];
          const body = { ...lifecycle(task, {}), expiresAt: expiry(time, this.ttlMs) };
          return [{ type: 'renew', subject: uid, preconditions: { claim: claim.id }, body, ...named(saves.get(uid)) }];
        }),
      ),
    );
    for (const each of await Promise.allSettled(writes)) if (each.status === 'rejected') throw each.reason;
  }

  /** For a task that waits for a person: whichever machine sees the answer first goes on with it. */
  async saveForLater(heldTask: HeldTask, agent: string): Promise<void> {
    const saves = await this.save([heldTask]);
    const save = saves.get(heldTask.task.uid);
    if (!save) return;
    const note = { ...noteStatement(heldTask.task, 'The unfinished work is saved'), ...named(save) };
    await this.write({ ...this.context, agent, session: null }, saves, () => [note]);
  }

  async dropReplaced(): Promise<void> {
    await this.save([]);
  }

  private async write(
    author: Context,
    saves: Map<string, Save>,
    statements: (input: DecisionInput) => Proposal[],
  ): Promise<void> {
    const { entries } = await transact(author, {
      verb: 'run',
      request: {},
      ownership: true,
      decide: (input) => {
        const steps = statements(input);
        if (steps.length === 0) throw refused('claim-lost', 'the claims have ended');
        return steps;
      },
    }).catch((error: unknown) => {
      if (error instanceof HandoffError && error.code === 'claim-lost') return { entries: [] };
      throw error;
    });
    for (const { subject, annotations } of entries) {
      if (!annotations?.saved) continue;
      const earlier = this.saves.get(subject as string);
      if (earlier) this.replaced.push(earlier.commit);
      this.saves.set(subject as string, saves.get(subject as string) as Save);
    }
  }

  /** Returns only the saves that the home remote has accepted, so no envelope names work that others cannot fetch. */
  private async save(heldTasks: HeldTask[]): Promise<Map<string, Save>> {
    const { repository } = this.context;
    const { git } = repository;
    const saves = new Map<string, Save>();
    for (const heldTask of heldTasks) {
      const save = await orWarn(
        this.context,
        `the work on '${heldTask.task.name}' is only in '${heldTask.place.path}'`,
        () => this.pack(heldTask),
      );
      if (save) saves.set(heldTask.task.uid, save);
    }
    const replaced = this.replaced.splice(0);
    const home = homeOf(repository);
    const pushes = [
      ...[...saves.values()].map(({ commit }) => ({ ref: home?.remoteRef(`work/${commit}`) as string, to: commit })),
      ...replaced.map((commit) => ({ ref: home?.remoteRef(`work/${commit}`) as string, to: null, lease: commit })),
    ];
    const outcomes = home && pushes.length > 0 ? await pushRefs(git, home.remote, pushes, home.timeoutMs) : [];
    for (const [index, [uid, { commit }]] of [...saves].entries()) {
      if ((outcomes[index]?.status ?? 'accepted') === 'accepted') continue;
      saves.delete(uid);
      replaced.push(commit);
    }
    if (replaced.length === 0) return saves;
    const spent = [...(await readRefs(git, WORK_REFS))].filter(([, commit]) => replaced.includes(commit));
    await swapRefs(git, ...spent.map(([ref, from]) => ({ ref, from, to: null })));
    return saves;
  }

  private async pack({ task, place }: HeldTask): Promise<Save | undefined> {
    if (place.mark.state === 'empty' || !place.exists) return undefined;
    const there = await place.contextOf(this.context.agent);
    // Halfway through a rebase, the worktree has only a part of the work, and the last save is the better one.
    if (isMidOperation(there.repository)) return undefined;
    const workspace = await observe(there);
    const state = `${workspace.fingerprint.head} ${workspace.fingerprint.content}`;
    if (state === this.saves.get(task.uid)?.state || !(await hasWork(there))) return undefined;
    try {
      const snapshot = await readSnapshot(there, { quiet: true });
      const { commit } = await packWork(there, snapshot, workspace, {});
      if (snapshot.home) await pushLargeFiles(this.context.repository, snapshot.home, commit);
      await swapRefs(there.repository.git, { ref: workRef({ commit }), from: null, to: commit });
      return { commit, state };
    } catch (error) {
      // The agent was writing. The next renewal tries again.
      if (error instanceof HandoffError && error.code === 'files-changed') return undefined;
      throw error;
    }
  }
}

function named(save: Save | undefined): Pick<Proposal, 'meta'> {
  return save ? annotate({ saved: { commit: save.commit } }) : {};
}
