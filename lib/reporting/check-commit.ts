import { checkFields } from '../actions/tasks/definition.js';
import { invalid, refused } from '../errors.js';
import type { CheckedRequirement, CheckReply, CommandLine, CommandRun } from '../generated/types.js';
import { type CodeCommit, requireCommit } from '../git/revisions.js';
import type { Context } from '../ledger/context.js';
import { findSnapshot, remoteTrouble, writeStopper } from '../ledger/snapshot.js';
import type { Board } from '../model/board.js';
import { commandText } from '../model/command-line.js';
import { concernsOf } from '../model/concerns.js';
import { conflictsOf } from '../model/edit-conflicts.js';
import { LEDGER_REF } from '../model/layout.js';
import { passed as hasPassed, sameCommand, shortfall } from '../model/rules/evidence.js';
import type { Entry, EntryOf, Task } from '../model/state.js';
import { policyAt } from '../project/policy.js';
import { findTarget } from '../project/target.js';
import { SubmissionPolicies } from '../project/unattended-policy.js';
import { assertExpected } from '../sharing/join.js';
import { toEvidenceView } from '../views/entries.js';
import { shortId } from '../views/text.js';
import { approvalsAt } from './commit-approvals.js';

export interface CheckRequest {
  /** Defaults to HEAD. */
  revision?: string;
  /** The store's id. Without it, anyone who can push could put a store of their own in its place. */
  expect?: string;
  /** Command lines to ask for, in the caller's folder, in place of those that the tasks require. */
  require?: string[];
}

type Run = EntryOf<'capture'> & { body: CommandRun };

interface Requirement {
  command: CommandLine;
  tasks: string[];
}

/** Whether the latest run of each required command on a commit's content passed. With nothing required, it fails. */
export async function check(context: Context, request: CheckRequest = {}): Promise<CheckReply> {
  const { commands: named = [] } = checkFields(context, { require: request.require });
  const target = await requireCommit(context.repository.git, request.revision ?? 'HEAD');
  const board = await trustedBoard(context, request.expect);
  const runs = board.entriesBy('content', target.tree).filter(isCountedRun);
  const tasks = board.tasks(new Set(runs.map(({ subject }) => subject))).filter(({ state }) => state !== 'abandoned');
  const main = await findTarget(context.repository);
  const policy = main ? await policyAt(context.repository.git, main) : null;
  const approvals = main
    ? await approvalsAt(context.repository.git, board, tasks, target, { target: main, policy })
    : null;
  const policies = main && new SubmissionPolicies(context.repository.git, board, main, policy);
  const judging = policies ? await Promise.all(tasks.map((task) => policies.of(task))) : [];
  const project = (judging.find((each) => each !== policy) ?? policy)?.require ?? [];
  const wanted = named.length > 0 ? requiredBy(board, named, []) : requiredBy(board, project, tasks);
  const requirements = wanted.map((requirement) => judge(board, target, runs, requirement));
  const isApproved = !approvals || approvals.by.length >= approvals.needed;
  const passed = isApproved && requirements.length > 0 && requirements.every(({ status }) => status === 'passed');
  const tested = board.entriesBy('landed', target.commit).at(-1)?.annotations?.landing?.tested;
  if (!passed && tested && tested !== target.commit)
    context.warn(
      `this commit landed in a batch, which was tested as a whole; run: git handoff check ${shortId(tested)}`,
    );
  for (const [index, { command }] of wanted.entries()) {
    if (requirements[index]?.status === 'failed' && passedOnTop(board, target, command))
      context.warn(`'${commandText(command)}' passed later with uncommitted changes; check the commit that has them`);
  }
  return {
    passed,
    store: board.store.id,
    ...target,
    requirements,
    approvals,
    concerns: tasks.flatMap((task) => concernsOf(board, task)),
  };
}

/**
 * The board of the expected store. A ledger that was read only in part is refused: it might hide a later failed run.
 */
async function trustedBoard(context: Context, expect: string | undefined): Promise<Board> {
  // An empty `expect`, as from an unset variable in CI, would be a prefix of every id.
  if (expect !== undefined && !/^[0-9a-f]{12,64}$/i.test(expect)) {
    throw invalid('invalid-field', "expect must be a store's id, or at least 12 hex digits of it", {
      data: { field: 'expect' },
      hint: "'git handoff whoami' shows the id",
    });
  }
  const snapshot = await findSnapshot(context);
  if (!snapshot) {
    throw refused('no-store', 'this repository has no handoff store', {
      hint: `a clone does not bring it; run: git fetch --no-filter origin +${LEDGER_REF}:${LEDGER_REF}`,
    });
  }
  assertExpected(expect, snapshot.board.store.id, 'this repository');
  const trouble = remoteTrouble(snapshot) ?? writeStopper(snapshot.board);
  if (trouble) throw trouble;
  return snapshot.board;
}

function isCountedRun(entry: Entry): entry is Run {
  return entry.type === 'capture' && entry.body.kind === 'command' && !entry.setAside && !!entry.preconditions.claim;
}

/**
 * The commands that the project requires, and then those that the tasks require. A command in a conflicting edit counts
 * until the conflict is settled.
 */
function requiredBy(board: Board, project: CommandLine[], tasks: Task[]): Requirement[] {
  const requirements: Requirement[] = project.map((command) => ({ command, tasks: [] }));
  for (const task of tasks) {
    const { name, definition } = task;
    const contested = conflictsOf(board, task).flatMap(({ edit, field }) =>
      field === 'commands' ? edit.body.definition.commands : [],
    );
    for (const command of [...definition.commands, ...contested]) {
      const known = requirements.find((other) => sameCommand(other.command, command));
      if (!known) requirements.push({ command, tasks: [name] });
      else if (!known.tasks.includes(name)) known.tasks.push(name);
    }
  }
  return requirements;
}

/** Whether the latest run at a commit passed, but on other content: usually a fix that is not committed yet. */
function passedOnTop(board: Board, target: CodeCommit, command: CommandLine): boolean {
  const run = latestOf(board.entriesBy('head', target.commit).filter(isCountedRun), command);
  return run !== undefined && run.body.after.content !== target.tree && hasPassed(run.body);
}

function latestOf(runs: Run[], command: CommandLine): Run | undefined {
  return runs.findLast(({ body }) => sameCommand(body.command, command));
}

function judge(board: Board, target: CodeCommit, runs: Run[], { command, tasks }: Requirement): CheckedRequirement {
  // A run at this commit with uncommitted changes cannot pass. It is reported as stale, which says more than 'not-run'.
  const run = latestOf(runs, command) ?? latestOf(board.entriesBy('head', target.commit).filter(isCountedRun), command);
  const why = run && runs.includes(run) ? shortfall(run.body, target.tree) : run ? 'stale' : 'not-run';
  return {
    command: commandText(command),
    tasks,
    status: (why ?? 'passed') as CheckedRequirement['status'],
    evidence: run ? toEvidenceView(run) : null,
    signer: (run && board.key(run.author.key)) ?? null,
  };
}
