import { inCheckTurn } from '../../checkouts/check-turn.js';
import { invalid, refused } from '../../errors.js';
import type { CaptureRequiredReply, CommandLine, EvidenceView } from '../../generated/types.js';
import { type Context, callerOf } from '../../ledger/context.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import { isDispatched } from '../../model/attempts.js';
import type { Board } from '../../model/board.js';
import { commandText } from '../../model/command-line.js';
import { captureLine, sameCommand, shortfall } from '../../model/rules/evidence.js';
import type { Entry, Task } from '../../model/state.js';
import { knownPolicy, requiredCommands } from '../../project/policy.js';
import type { Policy } from '../../project/policy-file.js';
import { requireTarget } from '../../project/target.js';
import { unattendedPolicy } from '../../project/unattended-policy.js';
import { toTaskView } from '../../views/task-view.js';
import { observe } from '../../workspace/observe.js';
import { localWords } from '../../workspace/portable.js';
import { asHolder } from '../task-write.js';
import { type CaptureRequest, type CaptureStreams, capture } from './capture.js';
import { uncovered } from './scan-coverage.js';

export type CaptureRequiredRequest = Omit<CaptureRequest, 'command' | 'file'>;

export interface CaptureRequiredStreams extends Omit<CaptureStreams, 'readFile'> {
  /** Called after each run has been recorded. */
  onReport?: (report: EvidenceView) => void;
}

/** Runs each command that the project or the task requires, in its own folder, unless it has passed on these very files. */
export async function captureRequired(
  context: Context,
  request: CaptureRequiredRequest = {},
  streams: CaptureRequiredStreams = {},
): Promise<CaptureRequiredReply> {
  if (request.operation !== undefined)
    throw invalid('usage', '--required needs no --operation: a repeat runs only what has not passed');
  const { board: before } = await readSnapshot(context);
  const { task } = asHolder({ board: before, caller: callerOf(context) }, 'capture for', request);
  const policy = await policyFor(context, before, task);
  const commands = requiredCommands(policy, task);
  if (!streams.run && !context.repository.git.env.GIT_HANDOFF_RUN) assertNoneFromSandbox(context, before, task, policy);
  const contentNow = async (): Promise<string | null> => (await observe(context)).fingerprint.content;
  const reports: EvidenceView[] = [];
  const fresh: string[] = [];
  let content = await contentNow();
  for (const command of commands) {
    if (streams.signal?.aborted) break;
    if (hasPassed(task, command, content)) {
      fresh.push(commandText(command));
      continue;
    }
    const there = { ...context, repository: { ...context.repository, folder: command.folder } };
    // The ledger has the task's own commands already, so recording one again discloses nothing.
    const allowSecret = request.allowSecret || task.definition.commands.some((own) => sameCommand(own, command));
    const { report } = await inTurnUnderRun(context, streams, () =>
      capture(there, { ...request, allowSecret, task: task.name, command: localWords(context.home, command) }, streams),
    );
    reports.push(report);
    streams.onReport?.(report);
    content = report.content;
  }
  const { scan: conclusion } = task.definition;
  if (conclusion && !hasScanned(task, content) && !streams.signal?.aborted) {
    const { scan } = await import('./scan.js');
    const report = (await scan(context, { task: task.name, generation: request.generation, private: request.private }))
      .report as EvidenceView;
    reports.push(report);
    streams.onReport?.(report);
  }
  if (commands.length === 0 && !conclusion)
    context.warn(`'${task.name}' requires no command, and neither does the project`);
  const { board } = await readSnapshot(context, { quiet: true });
  const after = board.requireTask(task.uid);
  const passed =
    commands.every((command) => hasPassed(after, command, content)) && (!conclusion || hasScanned(after, content));
  return { task: toTaskView(board, after, context.now()), reports, fresh, passed };
}

/** For a task of `run`, this includes the commands that stand in where nothing is required. */
async function policyFor(context: Context, board: Board, task: Task): Promise<Policy | null> {
  const { repository } = context;
  const policy = await knownPolicy(context);
  if (!isDispatched(board, task)) return policy;
  return unattendedPolicy(repository.git, await requireTarget(repository), policy, task);
}

/** A command that a confined agent chose runs outside a sandbox only once the holder has captured it by its own words. */
function assertNoneFromSandbox({ agent, repository }: Context, board: Board, task: Task, policy: Policy | null): void {
  const captured = isDispatched(board, task) ? [] : task.observations;
  const accepted = [
    ...requiredCommands(policy),
    ...captured.flatMap(({ observation }) => (observation.kind === 'command' ? observation.command : [])),
  ];
  const command = task.definition.commands.find(
    (each) => !accepted.some((other) => sameCommand(each, other)) && isFromSandbox(board, task, each),
  );
  if (!command) return;
  const line = captureLine({ task: task.name, agent, folder: repository.folder }, command);
  throw refused('evidence-missing', `'${task.name}' requires a command that an agent chose inside a sandbox`, {
    data: { task: task.name },
    hint: `read it, and if it may run with your rights, run: ${line}`,
  });
}

function isFromSandbox(board: Board, { uid }: Task, command: CommandLine): boolean {
  const requires = (entry: Entry): boolean =>
    (entry.type === 'add' || entry.type === 'edit') &&
    entry.body.definition.commands.some((each) => sameCommand(each, command));
  return board.history(uid).find(requires)?.annotations?.sandboxed !== undefined;
}

/** Under `run`, other workers and the clean checks run the same commands, and could meet these over a port. */
function inTurnUnderRun<Result>(
  { repository }: Context,
  { signal }: CaptureRequiredStreams,
  work: () => Promise<Result>,
): Promise<Result> {
  if (!repository.git.env.GIT_HANDOFF_RUN) return work();
  const whileWaiting = (): void => {
    if (signal?.aborted) throw refused('interrupted', 'it was interrupted while it waited for another check');
  };
  return inCheckTurn(repository, { whileWaiting }, work);
}

function hasPassed({ observations }: Task, command: CommandLine, content: string | null): boolean {
  return observations.some(
    ({ observation }) =>
      observation.kind === 'command' && sameCommand(observation.command, command) && !shortfall(observation, content),
  );
}

function hasScanned(task: Task, content: string | null): boolean {
  const { observations, definition } = task;
  return (
    uncovered(task).length === 0 &&
    observations.some(
      ({ observation }) => observation.kind === 'scan' && !shortfall(observation, content, definition.scan),
    )
  );
}
