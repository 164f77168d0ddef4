// Starts the receiver of a handoff at most once. Whoever creates the handoff's start record may start it, and a record
// is never replaced by a retry: a run of unknown outcome may still be going, or may have done half of its work.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { HandoffError } from '../../errors.js';
import { ignoring, readFileIfPresent, savePrivateFile } from '../../files.js';
import type { Intent, RunnerRun, StartEffect, StartRecord } from '../../generated/types.js';
import { validate as validateEffect } from '../../generated/validators/stored/start-effect.js';
import { validate as validateRecord } from '../../generated/validators/stored/start-record.js';
import { afterwards } from '../../ledger/aftermath.js';
import { type Context, privatePath } from '../../ledger/context.js';
import { dropIntent, saveIntent } from '../../ledger/intents.js';
import { readSnapshot, type Snapshot } from '../../ledger/snapshot.js';
import type { Verdict } from '../../ledger/sync/push-intents.js';
import type { Written } from '../../ledger/transaction.js';
import type { Board } from '../../model/board.js';
import { shellLine } from '../../model/command-line.js';
import type { EntryOf, Task } from '../../model/state.js';
import { policyOrWarn, requiredCommands } from '../../project/policy.js';
import type { Policy } from '../../project/policy-file.js';
import { assertShape, parseJson } from '../../shapes.js';
import { writtenTask } from '../task-write.js';
import { pathOfWorktree } from '../whereabouts.js';
import { offerIn } from './offer.js';

/** The task that an agent is started for. */
export interface Assignment {
  /** What it may call the task. */
  names: string[];
  /** The words of each command that the task or the project requires. */
  required: string[][];
}

export function assignmentFor(task: Task, policy: Policy | null): Assignment {
  return {
    names: [task.name],
    required: requiredCommands(policy, task).map(({ words }) => words),
  };
}

type RunDetails = Pick<RunnerRun, 'cause' | 'resetsAt' | 'usage'>;

/** Runs one agent. It comes from local config, by way of the caller: nothing in the ledger chooses what runs. */
export interface Starter {
  agent: string;
  /** Throws if the agent could not run. It is asked before anything is written. */
  assertReady(): void;
  /** Resolves when the agent has ended. Throws a HandoffError only if nothing was started. */
  run(cwd: string, prompt: string, assignment?: Assignment): Promise<StartRecord & RunDetails & { text: string }>;
}

const UNKNOWN: StartRecord = { outcome: 'unknown', exitStatus: null };

/** Starts the receiver, and gives its run with the board as it was afterwards. Without a starter, nothing runs. */
export async function startOnce(
  context: Context,
  written: Written,
  starter: Starter | undefined,
): Promise<{ run: RunnerRun | null; board: Board }> {
  if (!starter) return { run: null, board: written.board };
  const start = async (): ReturnType<typeof startOnce> => {
    const run = { agent: starter.agent, ...(await runOnce(context, written, starter)) };
    return { run, board: (await readSnapshot(context, { quiet: true })).board };
  };
  const { operation, replayed } = written.receipt;
  const finish = `run: git handoff reconcile ${shellLine([operation])}`;
  return replayed ? start() : afterwards({ happened: 'the handoff is recorded', finish }, start);
}

async function runOnce(context: Context, written: Written, starter: Starter): Promise<Omit<RunnerRun, 'agent'>> {
  const { repository } = context;
  const { id, author, operation, body } = offerIn(written);
  const notStarted = (text: string): Omit<RunnerRun, 'agent'> => ({
    outcome: 'not-started',
    exitStatus: null,
    text,
    replayed: false,
  });
  const earlier = readRecord(context, id);
  if (earlier) return { ...earlier, text: null, replayed: true };
  const task = writtenTask(written);
  const { name, handoff } = task;
  if (handoff?.id !== id || handoff.status !== 'waiting') return notStarted('the handoff is no longer waiting');
  const cwd = await pathOfWorktree(repository, body.handoff.worktree ?? author.worktree);
  if (cwd === null) return notStarted('its worktree is not in this clone');
  if (written.receipt.replayed) starter.assertReady();
  const policy = await policyOrWarn(context);

  const intent = saveIntent(repository, {
    operation: operation.id,
    key: author.key,
    agent: author.agent,
    verb: body.origin,
    time: context.now().toISOString(),
    effect: { kind: 'start', handoff: id, runner: starter.agent } satisfies StartEffect,
  });
  const path = recordPath(context, id);
  if (!createRecord(path)) return { ...(readRecord(context, id) ?? UNKNOWN), text: null, replayed: true };
  try {
    const { outcome, exitStatus, text, cause, resetsAt, usage } = await starter.run(
      cwd,
      promptFor(name, starter.agent, policy !== null),
      assignmentFor(task, policy),
    );
    savePrivateFile(path, JSON.stringify({ outcome, exitStatus }));
    dropIntent(repository, intent);
    return { outcome, exitStatus, text, cause, resetsAt, usage, replayed: false };
  } catch (error) {
    if (!(error instanceof HandoffError && error.code === 'cannot-run')) throw error;
    rmSync(path);
    dropIntent(repository, intent);
    return notStarted(error.message);
  }
}

/** The receiver's prompt. It holds no stored text: the agent gets that from `resume`, checked and quoted. */
function promptFor(task: string, agent: string, mustSubmit: boolean): string {
  const finish = mustSubmit ? 'submit' : 'done';
  const resume = shellLine(['git', 'handoff', 'resume', task, '--as', agent]);
  return [
    `Run \`${resume}\` and carry on from its brief.`,
    `When the work is finished, check it as the brief says and run \`git handoff ${finish} ${task} --result TEXT\`.`,
    `If you cannot go on, run \`git handoff block ${task} --reason TEXT\`.\n`,
  ].join('\n');
}

export async function judgeStart(context: Context, intent: Intent, { board }: Snapshot): Promise<Verdict> {
  const { handoff, runner } = assertShape(validateEffect, intent.effect, `the intent of '${intent.operation}'`);
  const record = readRecord(context, handoff);
  const stored = `the ${intent.verb} is in the ledger`;
  if (!record) {
    const detail = `${stored}, but '${runner}' was not started; repeat it with this operation id and --start`;
    return { outcome: 'happened', detail };
  }
  if (record.outcome !== 'unknown') return { outcome: 'happened', detail: `${stored}, and '${runner}' ran` };
  const offer = board.entry(handoff) as EntryOf<'offer'> | undefined;
  const task = offer && board.task(offer.subject);
  if (task?.handoff?.id !== handoff || task.handoff.status !== 'waiting')
    return { outcome: 'happened', detail: `${stored}, and its handoff has been taken up or closed` };
  const detail = `${stored}, and '${runner}' was started, but has not resumed it; if it has stopped, run: git handoff resume ${task.name}`;
  return { outcome: 'unknown', detail };
}

export function wasStarted(context: Context, handoff: string): boolean {
  return existsSync(recordPath(context, handoff));
}

function recordPath({ repository }: Context, handoff: string): string {
  return privatePath(repository, 'starts', `${handoff}.json`);
}

/** Creates the start record, which stays empty until the run ends. False if another process created it first. */
function createRecord(path: string): boolean {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const create = (): true => {
    writeFileSync(path, '', { flag: 'wx', mode: 0o600, flush: true });
    return true;
  };
  return ignoring(['EEXIST'], create) ?? false;
}

function readRecord(context: Context, handoff: string): StartRecord | undefined {
  const path = recordPath(context, handoff);
  const text = readFileIfPresent(path)?.toString();
  if (text === undefined) return undefined;
  return text === '' ? UNKNOWN : assertShape(validateRecord, parseJson(text, path), path);
}
