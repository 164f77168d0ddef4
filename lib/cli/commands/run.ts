import { run } from '../../dispatcher/run.js';
import { ignoring } from '../../files.js';
import { eventLine, runText } from '../../views/run-text.js';
import { defineCommand } from '../command.js';
import { duration, repeatable, text, toggle, type Valued, valued, wholeNumber } from '../flags.js';
import { keepHeapSmall } from '../small-heap.js';

/** One key press reaches us twice within this time, from the terminal and from git. */
const SAME_KEY_PRESS_MS = 300;

function usd(describe: string): Valued<number> {
  return valued(describe, (value) => (/^\$?[\d.]+$/.test(value) ? Number(value.replace('$', '')) : Number.NaN));
}

export default defineCommand({
  group: 'Landing',
  summary: 'Have agents work through the queue, and land what passes',
  description:
    'It gives each ready task a worktree and an agent, tests and lands the work, and asks a person only where an agent has a question or no attempt is left. It ends when nothing more can move. It executes agents, set-up and required commands on this machine, in a sandbox. The first Ctrl-C saves the work and hands the tasks back, and a second ends it at once. It exits 1 if a task needs a person.',
  operands: ['[ID...]'],
  flags: {
    agent: repeatable(
      'An agent to work with, as NAME or NAME:SLOTS; earlier ones are preferred (default: those in git config, or else all that are installed)',
    ),
    reviewer: repeatable('An agent that reviews each submission, without write tools'),
    label: repeatable('Only tasks with this label'),
    parent: text('Only the tasks under this one'),
    attempts: wholeNumber('Ask a person after this many failed attempts at a task (default 3)'),
    timeout: duration('End an agent or a command that takes longer than this (default 1h)'),
    silence: duration('End an agent that prints nothing for this long (default 20m)'),
    ttl: duration('How long a claim outlives this machine (default 5m)'),
    'max-cost': usd('Spend at most this many US dollars, as far as the agents report their cost'),
    'max-task-cost': usd(
      'Ask a person once a task, with its parts and reviews, has cost this many US dollars over all runs',
    ),
    escalate: text("Give each task's last attempt to this agent, as NAME or NAME:SLOTS"),
    'max-tasks': wholeNumber('Work on at most this many tasks'),
    wait: toggle('Keep going for new tasks, answers and approvals'),
    push: toggle('Submit for pull requests, where the target is protected'),
    stack: toggle('Build on work that awaits approval or a pull request, and land only after it'),
    'share-logs': toggle("Share the end of each agent's log, so that 'tail' shows it on other machines"),
    'no-sandbox': toggle('Let agents, set-up, checks and hooks run with all of your own rights'),
    'dry-run': toggle('Show the order, the agents and the commands, and execute none'),
  },
  reads: 'the ledger, the policy on the target, and the runners in git config',
  writes:
    "the ledger and the target, at the home remote if there is one; worktrees and their branches; logs; the sandbox's caches; with no sandbox, agents and commands may write anything",
  examples: [
    'git handoff run',
    'git handoff run --agent claude:2 --agent codex',
    'git handoff run --agent codex:3 --reviewer claude --label api --wait',
    'git handoff run --agent claude --dry-run',
  ],
  async run({ flags, operands: tasks }, invocation) {
    const { output } = invocation;
    const { agent: agents, reviewer: reviewers, label: labels, parent, attempts, wait, push } = flags;
    const request = {
      stack: flags.stack,
      agents,
      reviewers,
      tasks,
      labels,
      parent,
      attempts,
      wait,
      push,
      shareLogs: flags['share-logs'],
      dryRun: flags['dry-run'],
      noSandbox: flags['no-sandbox'],
      timeoutMs: flags.timeout,
      silenceMs: flags.silence,
      ttlMs: flags.ttl,
      maxCostUsd: flags['max-cost'],
      maxTaskCostUsd: flags['max-task-cost'],
      escalate: flags.escalate,
      maxTasks: flags['max-tasks'],
    };
    const isLive = output.isTerminal && !output.json && process.env.TERM !== 'dumb';
    const live = isLive ? new (await import('../live-table.js')).LiveTable(output) : undefined;
    const above = (print: () => void): void => ignoring([], () => (live ? live.above(print) : print()));
    const context = await invocation.connect();
    keepHeapSmall();
    const data = await run({ ...context, warn: (message) => above(() => context.warn(message)) }, request, {
      signal: invocation.interruptions(undefined, SAME_KEY_PRESS_MS),
      onEvent: (event) => above(() => output.passThrough(Buffer.from(`${output.styled(eventLine(event))}\n`))),
      onStart: (state) => live?.follow(state),
    }).finally(() => live?.close());
    const isCutShort = data.stopped?.code === 'no-agent' || (data.stopped?.code === 'interrupted' && !wait);
    return { data, text: runText(data, output.columns), exit: isCutShort ? 3 : data.needsHuman.length > 0 ? 1 : 0 };
  },
});
