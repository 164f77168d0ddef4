// A target that fails its own checks is nobody's fault, so it becomes a question for a person.

import { addStatement, unusedName } from '../actions/tasks/add.js';
import type { Failure } from '../checkouts/check-run.js';
import { type HandoffError, refused } from '../errors.js';
import type { Checker } from '../gate/checker.js';
import type { Step } from '../ledger/compose.js';
import type { Board } from '../model/board.js';
import { commandText } from '../model/command-line.js';
import type { Task, TaskSummary } from '../model/state.js';
import type { Policy } from '../project/policy-file.js';
import type { Target } from '../project/target.js';
import { endOfOutput } from '../views/output-text.js';
import { oneLine, shortId } from '../views/text.js';
import type { Lander } from './lander.js';

/** Of the task that asks for the target to be mended. */
export const RED_TARGET_LABEL = 'red-target';

/** Asks once: while an earlier such task is unfinished, it only gains the new output. Returns the error to stop with. */
export async function reportRedTarget(
  lander: Lander,
  target: Target,
  { check, how, isSetup }: Failure,
): Promise<HandoffError> {
  const run = await lander.store(check);
  const command = commandText(check.command);
  const problem = `${isSetup ? 'the set-up command ' : ''}'${command}' ${how} on ${target.name} itself (${shortId(target.commit)})`;
  let name = '';
  await lander.write(({ board }): Step[] => {
    const [asked] = unfinishedReports(board, ['blocked', 'open', 'claimed', 'waiting']);
    name = asked?.name ?? unusedName(board, RED_TARGET_LABEL);
    if (asked) return [{ type: 'capture', subject: asked.uid, preconditions: {}, body: run }];
    const title = oneLine(`Make '${command}' pass on ${target.branch}`, 200);
    const reason = `Landing has stopped: ${problem}. 'git handoff cat ${shortId(run.report.sha256)}' shows why. Mend it, or answer to hand this task to a worker.`;
    return [
      addStatement(board, name, {
        title,
        priority: 0,
        labels: [RED_TARGET_LABEL],
        commands: isSetup ? [] : [check.command],
      }),
      ([subject = '']) => ({ type: 'capture', subject, preconditions: {}, body: run }),
      ([subject = '']) => ({
        type: 'block',
        subject,
        preconditions: { ownership: subject },
        body: { reason, spec: null, human: true },
      }),
    ];
  });
  return refused(isSetup ? 'setup-failed' : 'target-red', `${problem}, so no task is blamed`, {
    data: { task: name, report: run.report.sha256, output: endOfOutput(check.output) },
    hint: `read its output with 'git handoff cat ${shortId(run.report.sha256)}'\na change that mends it can land alone: git handoff land ID`,
  });
}

/** Takes the question back once the target has passed, unless someone has taken it on. */
export async function withdrawRedTarget(
  lander: Lander,
  board: Board,
  target: Target,
  hasPassed: (task: Task) => boolean,
): Promise<void> {
  const answered = (at: Board): Task[] =>
    at.tasks(unfinishedReports(at, ['blocked']).map(({ uid }) => uid)).filter(hasPassed);
  if (answered(board).length === 0) return;
  const body = { reason: `${target.name} passes again`, spec: null };
  await lander.write((input) =>
    answered(input.board).map(({ uid, ownership }) => ({
      type: 'abandon',
      subject: uid,
      preconditions: { ownership },
      body,
    })),
  );
}

export function isRedTargetAsked(board: Board): boolean {
  return unfinishedReports(board, ['blocked']).length > 0;
}

/** For a target that has moved, or been mended, by no landing of ours. Only the policy's commands are run. */
export async function recheckRedTarget(
  { lander, checker }: { lander: Lander; checker: Checker },
  board: Board,
  target: Target,
  policy: Policy | null,
): Promise<void> {
  if (!policy?.require.length || !isRedTargetAsked(board)) return;
  if (await checker.test(target, policy.require, policy, target.name, { now: true })) return;
  await withdrawRedTarget(lander, board, target, ({ definition }) =>
    definition.commands.every((command) => checker.passOf(target, command)),
  );
}

function unfinishedReports(board: Board, states: Task['state'][]): TaskSummary[] {
  return states.flatMap((state) => [...board.queue(state)].filter(({ labels }) => labels.includes(RED_TARGET_LABEL)));
}
