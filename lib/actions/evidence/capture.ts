import { basename, join, resolve } from 'node:path';
import { invalid, refused } from '../../errors.js';
import type { Attachment, CaptureReply, CommandLine, CommandRun } from '../../generated/types.js';
import { requireWorktree } from '../../git/repository.js';
import { type RunRequest, type RunResult, runCommand } from '../../launcher/run-command.js';
import { type Context, withDetachedGit } from '../../ledger/context.js';
import { updateNote } from '../../ledger/notes.js';
import { type SharingOptions, storeReport } from '../../ledger/reports/reports.js';
import type { Snapshot } from '../../ledger/snapshot.js';
import { transact } from '../../ledger/transaction.js';
import { assertBytesWithin, DAY, LIMITS } from '../../limits.js';
import { captureLine, sameCommand } from '../../model/rules/evidence.js';
import type { EntryOf, Task } from '../../model/state.js';
import { policyOrWarn, requiredCommands } from '../../project/policy.js';
import { toEvidenceView } from '../../views/entries.js';
import { readInput } from '../../workspace/input.js';
import { observe } from '../../workspace/observe.js';
import { pathInWorktree, portableCommand } from '../../workspace/portable.js';
import { asHolder, claimIfItLasted, type HolderRequest, taskReply } from '../task-write.js';
import { noteChangedFiles, type RunWorkspaces } from './changed-files.js';

export interface CaptureRequest extends Omit<HolderRequest, 'reason'>, SharingOptions {
  /** The program and its arguments. They are run in the caller's folder, without a shell. */
  command?: string[];
  /** A file to attach instead. It can be read later, and never counts as a pass. */
  file?: string;
  timeoutMs?: number;
}

export interface CaptureStreams extends Pick<RunRequest, 'onOutput' | 'signal'> {
  /** The bytes of `file`, when the caller has them already. */
  readFile?: () => Promise<Buffer>;
  /** Called just before the command starts. */
  onStart?: () => void;
  /** Runs the command in place of the launcher, as in a sandbox. */
  run?: (request: RunRequest) => Promise<RunResult>;
}

/** Records a run of a command, or a file. A command that failed is still a capture: see `report.passed`. */
export async function capture(
  caller: Context,
  request: CaptureRequest,
  streams: CaptureStreams = {},
): Promise<CaptureReply> {
  const context = streams.signal ? withDetachedGit(caller) : caller;
  const { repository, home } = context;
  const { command: words, file, timeoutMs } = request;
  if ((file === undefined) === !words?.[0]) {
    throw invalid('usage', 'capture takes either a command or a file', {
      hint: "put the command after '--': git handoff capture -- npm test",
    });
  }
  assertTimeout(timeoutMs);
  assertBytesWithin('the command line', words?.join(' ') ?? '', LIMITS.commandLine);
  const cwd = join(requireWorktree(repository), repository.folder);

  let workspaces: RunWorkspaces | undefined;
  const run = async (snapshot: Snapshot, task: Task, words: string[]): Promise<CommandRun> => {
    const command = portableCommand(repository, home, words);
    const { commands } = task.definition;
    const isAmong = (list: CommandLine[]): boolean => list.some((required) => sameCommand(required, command));
    if (commands.length > 0 && !isAmong(commands) && !isAmong(requiredCommands(await policyOrWarn(context)))) {
      const worker = { task: task.name, agent: context.agent, folder: repository.folder };
      const needed = commands.map((each) => captureLine(worker, each)).join(' and ');
      context.warn(`this is not a command that '${task.name}' requires; 'done' needs: ${needed}`);
    }
    const before = await observe(context);
    streams.onStart?.();
    const { onOutput, signal, run: execute = runCommand } = streams;
    const { output, ...outcome } = await execute({ words, cwd, env: repository.git.env, timeoutMs, onOutput, signal });
    workspaces = { before, after: await observe(context) };
    return {
      kind: 'command',
      command,
      ...outcome,
      before: before.fingerprint,
      after: workspaces.after.fingerprint,
      report: await storeReport(context, snapshot, output, request),
    };
  };

  const attach = async (snapshot: Snapshot, path: string): Promise<Attachment> => {
    const bytes = await (streams.readFile?.() ?? readInput(resolve(cwd, path), 'the report', LIMITS.report));
    const name = pathInWorktree(repository, path) ?? basename(path);
    return {
      kind: 'file',
      name,
      after: (await observe(context)).fingerprint,
      report: await storeReport(context, snapshot, bytes, request),
    };
  };

  const written = await transact(context, {
    verb: 'capture',
    request: { ...request, folder: repository.folder } as CaptureRequest,
    prepare: async (scene) => {
      const { task, claim } = asHolder(scene, 'capture for', request);
      const body = words?.[0] ? await run(scene.snapshot, task, words) : await attach(scene.snapshot, file as string);
      return { uid: task.uid, claim: claim.id, body };
    },
    decide: ({ board }, { uid, claim, body }) => [
      { type: 'capture', subject: uid, preconditions: claimIfItLasted(board, uid, claim), body },
    ],
  });
  const entry = written.entries[0] as EntryOf<'capture'>;
  if (!written.receipt.replayed) {
    await updateNote(context, entry.body.after.head);
    if (workspaces) await noteChangedFiles(context, entry, workspaces);
  }
  const reply = { ...taskReply(context, written), report: toEvidenceView(entry) };
  if (entry.preconditions.claim) return reply;
  throw refused(
    'claim-lost',
    `the claim on '${reply.task.id}' ended during the run; the output is kept, and counts for nothing`,
    {
      data: { ...reply },
      hint: `read it with 'git handoff cat ${reply.report.sha256}'`,
    },
  );
}

export function assertTimeout(timeoutMs: number | undefined): void {
  if (timeoutMs === undefined || (timeoutMs > 0 && timeoutMs <= 7 * DAY)) return;
  throw invalid('invalid-field', 'timeout must be more than zero, and within the limit of 7 days', {
    data: { field: 'timeout' },
  });
}
