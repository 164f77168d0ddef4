// What a run says to a worker. It is written for an agent that knows nothing of git-handoff.
import { createHash } from 'node:crypto';
import type { CommandLine, Inspection, TaskView } from '../generated/types.js';
import { LIMITS } from '../limits.js';
import { commandText } from '../model/command-line.js';
import { type Background, backgroundItems } from './background.js';
import { handoffItems, QUOTING, TESTS_RULE } from './brief.js';
import { type BriefItem, fitAroundWhole } from './budget.js';
import { label } from './label.js';
import { endOfOutput } from './output-text.js';
import { ancestorItems, definitionItem } from './task-items.js';
import { lines, listOf, quoted } from './text.js';

/** The agent reads nothing else before it starts, so it gets more history than a brief in a conversation. */
const BRIEF_BYTES = 4 * LIMITS.brief;
const LISTED_FILES = 60;

export interface SetupFailure {
  check: { command: CommandLine; output: Buffer };
  how: string;
}

export interface Briefing {
  task: TaskView;
  /** The id of the envelope that made the task ask for what it does now. */
  revision: string;
  agent: string;
  target: string;
  background: Background;
  /** An earlier worker's handoff, if it says anything. */
  handoff?: Inspection;
  /** The files in which earlier attempts have changed something. */
  changed: string[];
  /** The tasks whose work is in the files, and has not landed yet. */
  standsOn?: string[];
  /** What the last agent in this clone said at its end, if the ledger does not have it. */
  lastWords?: { agent: string; text: string };
  /** The end of the output with which the last attempt failed. */
  failure?: { attempt: string; output: string };
  /** The paths that a merge of the target left with conflict markers. */
  conflicts: string[];
  /** Whether the run has taken its merge of the target back. */
  isTakenBack?: boolean;
  setupFailure?: SetupFailure;
  /** It came back from a review of its pull request. */
  mayAnswerReview?: boolean;
  isConfined: boolean;
}

export interface WorkerPrompt {
  /** For an agent that has no conversation. */
  whole: string;
  /** For one that continues the conversation in which it was told `told`: these keys, and the ids of a person's words. */
  continued(told: string[]): string;
  /** What an agent has been told once it has read either. */
  keys: string[];
}

export function workerPrompt(briefing: Briefing): WorkerPrompt {
  const { task, revision, agent, background, handoff } = briefing;
  const facts = [
    { ...definitionItem(task), key: revision },
    ...ancestorItems(background.ancestors),
    ...backgroundItems(background),
    ...failureItems(briefing),
    ...(handoff ? handoffItems(task, handoff) : []),
    ...rules(briefing),
  ];
  const layOut = (opening: string, items: BriefItem[]): string => {
    const all = [{ heading: null, rank: 0, text: opening }, ...items];
    return `${fitAroundWhole(all, BRIEF_BYTES, `see 'git handoff show ${task.id} --full'`)}\n`;
  };
  const start = facts.findIndex(({ heading }) => heading === HOW_TO_WORK);
  const opening = lines(
    `Carry out the task '${task.id}' below, in this git worktree. You work unattended: nobody reads along, and nobody can answer until you have ended.`,
    QUOTING,
  );
  return {
    whole: layOut(opening, facts.toSpliced(start, 0, ...inheritedItems(briefing), ...worktreeItems(briefing))),
    keys: facts.map(keyOf),
    continued(told) {
      const ownTurns = background.pastClaims.filter((each) => each.agent === agent && each.ending !== 'fell-short');
      const known = new Set([...told, ...ownTurns.map(({ id }) => id)]);
      const news = facts
        .filter((item) => !known.has(keyOf(item)))
        .map((item) => (item.heading === 'Task' ? { ...item, heading: TASK_EDITED } : item));
      const items = [...news, ...worktreeItems(briefing)];
      const goOn = lines(
        `Go on with the task '${task.id}'. Your work is still in this worktree. ${items.length > 0 ? 'Only what is new follows' : 'Nothing is new'}, and all else that you were told still holds.`,
        `To read the task again, run: git handoff show ${task.id} --full`,
      );
      const end =
        "End as you were told: with 'Commit message:' and a message for the whole change, or with 'Question:'.";
      return layOut(goOn, [...items, { heading: HOW_TO_END, rank: 1, isWhole: true, text: `  ${end}` }]);
    },
  };
}

const HOW_TO_WORK = 'How to work';
const HOW_TO_END = 'How to end';
const TASK_EDITED = 'The task has been edited. Bring your work into line with what it says now';

function keyOf({ key, text }: BriefItem): string {
  return key ?? createHash('sha256').update(text).digest('hex');
}

function failureItems({ failure }: Briefing): BriefItem[] {
  if (!failure) return [];
  const heading = 'The output with which the last attempt failed';
  return [{ heading, rank: 1, isWhole: true, key: `output ${failure.attempt}`, text: quoted(failure.output, '  ') }];
}

/** What an agent that takes over needs, and one that continues its own conversation knows already. */
function inheritedItems({ changed, lastWords }: Briefing): BriefItem[] {
  const heading = 'The work so far is in this worktree. Read it, and go on from it';
  const texts = [
    changed.length > 0 && `  These files have been changed:\n${quoted(listOf(changed, LISTED_FILES), '  ')}`,
    lastWords && `  The last words of ${label(lastWords.agent)}:\n${quoted(lastWords.text, '  ')}`,
  ];
  return texts.flatMap((text) => (text ? { heading, rank: 2, text } : []));
}

function worktreeItems({ target, standsOn = [], conflicts, isTakenBack, setupFailure }: Briefing): BriefItem[] {
  const merged = standsOn.length > 0 ? `The present work of ${listOf(standsOn, standsOn.length)}` : target;
  const texts = [
    conflicts.length > 0 &&
      lines(
        `  ${merged} has been merged in. Edit these files so that they keep what both sides meant, with no conflict markers:`,
        quoted(conflicts.join('\n'), '  '),
      ),
    isTakenBack &&
      `  The files are now as they were submitted, without the markers. Merge ${target} yourself, and resolve the conflicts.`,
    setupFailure && setupFailureText(setupFailure),
  ];
  return texts.flatMap((text) => (text ? { heading: 'Mend this first', rank: 1, isWhole: true, text } : []));
}

export function setupFailureText({ check, how }: SetupFailure): string {
  return lines(
    `  The project's set-up ${how} on these files:`,
    quoted(`${commandText(check.command)}\n${endOfOutput(check.output)}`, '  '),
  );
}

function rules(briefing: Briefing): BriefItem[] {
  const {
    task: { id },
    target,
    background: { commands },
    standsOn = [],
    mayAnswerReview = false,
    isConfined,
  } = briefing;
  const work = [
    commands.length > 0 &&
      lines(
        'These commands must pass. Run them before you end, as they are run again on a clean checkout of your work:',
        ...commands.map((command) => quoted(commandText(command), '    ')),
      ),
    TESTS_RULE,
    standsOn.length > 0 &&
      `Your files include the work of ${listOf(standsOn, standsOn.length)}, which has not landed yet. Build on it, but it is not yours to change.\n    Do not merge ${target}, or rebase onto it.`,
    `Do this task only. To record other work that you find, run: git handoff add "TITLE" --body "DETAILS" --found-during ${id}\n    That is a proposal, which waits for a person. Do not do it yourself, and do not wait for it.`,
    `If the task is too large for one change, add each part with: git handoff add "TITLE" --body "DETAILS" --parent ${id}\n    Then end. Other agents do the parts, with no need for approval, and this task is taken up again when they have landed.\n    They start from ${target}, side by side, without your files or what you have learned, so put all that they need in the body.\n    Give a part that builds on another: --after NAME`,
    `Never push, and never commit on ${target}.${isConfined ? '' : ' Do not use git stash, which other workers share.'}`,
    isConfined &&
      'You are in a sandbox, and may run any command without asking: install what you need, run single tests, and commit.\n    Only this worktree and temporary files can be changed. If the task needs a path, a host or a secret that you are\n    denied, do not work around that: name it in a question.',
  ];
  const end = [
    `When the work is finished, just end your reply. What you leave is committed, checked and submitted to land on ${target}; you may also commit it yourself.\n    Make the last part of your reply a line 'Commit message:' and then the message, in the style of this project's history: a subject,\n    a blank line, and what changes and why. Describe the whole change, earlier rounds included. Put replies to a review before that line.`,
    "If only a person can decide something, end with a line that starts with 'Question:', and below it the options and the one\n    that you would choose. Your work is kept, and the task goes on with the answer. That may take hours, so decide small things yourself.",
    'If the task needs no change at all, say why in a question too.',
    mayAnswerReview &&
      "If the review only asks questions, or you are sure that it is mistaken, change nothing and start your reply with 'No change:'.\n    Your reply is posted on the pull request.",
  ];
  const items = (heading: string, texts: (string | false)[]): BriefItem[] =>
    texts.flatMap((text) => (text ? { heading, rank: 1, isWhole: true, text: `  - ${text}` } : []));
  return [...items(HOW_TO_WORK, work), ...items(HOW_TO_END, end)];
}
