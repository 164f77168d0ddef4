// What `plan` says to a planner. It is written for an agent that knows nothing of git-handoff.
import type { GoalPlan, Stage } from '../generated/types.js';
import { lines, oneLine, quoted } from './text.js';

export interface PlannerBriefing {
  target: string;
  /** The user's words: the goal, or what to revise. */
  text: string;
  /** For a revision: what was said before, oldest first, and the plan as it stands. */
  earlier?: { notes: string[]; plan: GoalPlan | null; rejected: string[] };
  /** The most urgent of the tasks that exist and have not ended. */
  openTasks: { name: string; title: string; stage: Stage | null }[];
  moreOpenTasks: number;
  /** The commands that every change must pass. */
  checks: string[];
  /** The paths in which only a person may approve a change. */
  protect: string[];
  isConfined: boolean;
}

const EXAMPLE = `\`\`\`json
{
  "title": "A few words that name the goal",
  "context": "What every worker must know.",
  "acceptance": ["Running X prints Y"],
  "tasks": [
    {"id": "short-name", "title": "Add the thing", "body": "What to do, where, and what must be true when it is done.", "after": []}
  ]
}
\`\`\``;

const HOW_TO_PLAN = [
  '  1. Read enough of the project to know its layout, its conventions, how it is tested, and what of the goal exists already.',
  '  2. Write the acceptance list first: what a user can do or see once the goal is met. When all tasks have landed, a fresh',
  '     agent will run the product and try each item, so name the command or input and the result to expect. Cover the',
  '     failures that a user would meet, and what must keep working. Leave out how the code is organised.',
  '  3. Split the work into as few tasks as it needs; one is fine. Each goes to a different agent, in its own checkout, and is',
  '     merged alone, so each must leave the project working and bring its own tests and documentation. Make no task only for',
  '     research, review or testing. A task should take a capable engineer an hour or so.',
  '  4. Tasks run side by side. List one in another\'s "after" only if that cannot be written or pass its tests without it.',
  '     Give tasks that run side by side different files where you can.',
  '  5. A worker gets the context, the acceptance list and its own task, and has none of what you have learned. In the body,',
  '     name the files, say what to build, and end with what must be true when it is done. Put the constraints, and the names',
  '     and interfaces that tasks must agree on, in the context.',
  '  6. Plan what was asked, and no more. Where a detail is open, choose what fits the project, and say so in the context.',
];

const HOW_TO_END = [
  'End your reply with the plan, as one JSON block of this form, and write nothing after it:',
  EXAMPLE,
  "An id holds letters, digits and '-'. A title is one line of at most 200 characters. There may be up to 100 tasks. Put no secret in it.",
  "Only if the goal could mean very different things, and the project does not show which, give no plan: end with a line that starts with 'Question:', and any options below it.",
];

export function plannerPrompt(briefing: PlannerBriefing): string {
  const { target, text, earlier, openTasks, moreOpenTasks, checks, protect, isConfined } = briefing;
  const part = (heading: string, texts: string[]): string | false =>
    texts.length > 0 && lines(heading, ...texts.map((each) => quoted(each, '  ')));
  const sections = [
    lines(
      'Plan how to reach a goal in this project. A person will read your plan, and coding agents will then carry it out unattended.',
      `This folder is a throwaway copy of the branch ${oneLine(target)}. Study it, but do none of the work: ${isConfined ? 'you may run commands, though no dependencies are installed, and whatever you change is thrown away' : 'you may only read'}.`,
      'Lines marked > are quoted as they were written.',
    ),
    earlier ? part('The goal, and what has been said of it since', earlier.notes) : part('The goal', [text]),
    earlier?.plan && part('The plan as it stands', [JSON.stringify(earlier.plan, null, 1)]),
    part('Tasks that the person has rejected. Do not propose them again', earlier?.rejected ?? []),
    earlier && part('What the person says now', [text]),
    earlier?.plan &&
      'Give the whole plan again, changed as they ask. Keep the id of each task that stays, and change nothing else without need.',
    part(
      'Tasks that exist already. Their work is not in this folder yet. Do not propose them again: a task of yours that needs one names it in "after"',
      openTasks.map(
        ({ name, title, stage }) =>
          `${name}: ${oneLine(title, 160)}${stage === 'proposed' ? ' (not accepted yet)' : ''}`,
      ),
    ),
    moreOpenTasks > 0 && `  There are ${moreOpenTasks} more, which this lists: git handoff list --limit 0`,
    part('Every task must pass these commands before it is merged', checks),
    part(
      'A change to these paths waits for a person, so keep it in a task that as few others as possible come after',
      protect,
    ),
    lines('How to plan', ...HOW_TO_PLAN),
    lines(...HOW_TO_END),
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

export function correctionPrompt(error: string): string {
  return `${lines('Your reply could not be used:', quoted(error, '  '), '', 'Mend that, and give the whole plan again.', ...HOW_TO_END)}\n`;
}

export const GO_ON_PROMPT = `${lines('You were interrupted. Go on with the plan. The folder has been checked out afresh.', ...HOW_TO_END)}\n`;
