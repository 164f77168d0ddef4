import { type PlanRequest, plan } from '../../dispatcher/goals/plan-goal.js';
import { invalid } from '../../errors.js';
import type { PlanReply } from '../../generated/types.js';
import { approve, reject } from '../../landing/verdict.js';
import type { Context } from '../../ledger/context.js';
import { LIMITS } from '../../limits.js';
import { acceptedText, proposalChoices, proposalText } from '../../views/goal-text.js';
import { lines, oneLine, quoted } from '../../views/text.js';
import { ask, canAsk } from '../ask.js';
import { defineCommand } from '../command.js';
import { atMostOne, duration, required, text, toggle, WRITE_FLAGS } from '../flags.js';
import type { Output } from '../output.js';

/** How often a terminal is told what the planner is doing, if that has changed. */
const ACTIVITY_MS = 3000;

export default defineCommand({
  group: 'Tasks',
  summary: 'Have an agent turn a goal into tasks, for you to accept',
  description:
    "An agent studies a throwaway checkout of the target, in a sandbox, and proposes tasks with the context that they share and a list of what must be true in the end. At a terminal you accept, revise or drop the plan at once. Elsewhere it waits for 'review'. If the agent is stopped, the same command goes on from there. It exits 1 if the agent has a question, which you answer with --revise.",
  operands: ['[GOAL]'],
  flags: {
    agent: text('The agent that plans (default: handoff.agent, or one that is installed and logged in)'),
    file: text('Read the goal from this file, or from standard input with -'),
    id: text('The name to give the goal'),
    revise: text('Ask for another plan for the proposed goal of this name, or answer its question'),
    yes: toggle('Accept the plan without being asked'),
    timeout: duration('End an agent that takes longer than this (default 1h)'),
    'no-sandbox': toggle('Let the agent run with all of your own rights'),
    'allow-secret': WRITE_FLAGS['allow-secret'],
  },
  reads: 'the ledger and the target, after fetching them, and the runners in git config',
  writes: "the ledger; the agent's log; a throwaway checkout",
  examples: [
    'git handoff plan "Let users export their orders as CSV" --id export',
    'git handoff plan --file docs/export.md --agent codex --yes',
    'git handoff plan export --revise "Leave the admin pages out"',
  ],
  async run({ flags, operands: [words] }, invocation) {
    const { output } = invocation;
    const { agent, file, id, revise, yes } = flags;
    atMostOne({ GOAL: words, '--file': file });
    if (revise !== undefined && words === undefined) throw invalid('usage', '--revise needs the name of a goal');
    const goal =
      file === undefined ? required('GOAL or --file', words) : await invocation.readText(file, 'the goal', LIMITS.goal);
    const common = {
      yes,
      timeoutMs: flags.timeout,
      noSandbox: flags['no-sandbox'],
      allowSecret: flags['allow-secret'],
    };
    const context = await invocation.connect();
    const signal = invocation.interruptions();
    const hasPerson = canAsk(output, context);

    let data = await planAloud(context, { ...common, goal, agent, id, revise }, output, signal);
    while (hasPerson && data.task.stage === 'proposed') {
      output.line(output.styled(`\n${replyText(data)}\n`));
      const choice = await choose(data);
      const verdict = { task: data.goal, expect: data.proposal.version };
      if (choice === 'later') return { data, text: nextText(data, agent).trimStart(), exit: data.question ? 1 : 0 };
      if (choice === 'accept') return { data, text: acceptedText((await approve(context, verdict)).task, agent) };
      if (choice === 'drop') {
        await reject(context, { ...verdict, text: 'dropped at the terminal' });
        return { data, text: `Dropped '${data.goal}'.` };
      }
      data = await planAloud(context, { ...common, ...choice, goal: data.goal, agent: data.agent }, output, signal);
    }
    return { data, text: lines(replyText(data), nextText(data, agent)), exit: data.question ? 1 : 0 };
  },
});

async function planAloud(
  context: Context,
  request: PlanRequest,
  output: Output,
  signal: AbortSignal,
): Promise<PlanReply> {
  let timer: NodeJS.Timeout | undefined;
  const follow = (activity: () => string): void => {
    let told = 'starting';
    timer = setInterval(() => {
      const now = activity();
      if (now !== told) output.tell(`  ${oneLine(now, output.columns - 3)}`);
      told = now;
    }, ACTIVITY_MS);
  };
  return plan(context, request, {
    signal,
    onProgress: (line) => output.json || output.tell(line),
    onStart: output.isTerminal && !output.json ? follow : undefined,
  }).finally(() => clearInterval(timer));
}

async function choose({ question }: PlanReply): Promise<'accept' | 'drop' | 'later' | { revise: string }> {
  if (question) {
    const answer = await ask('Your answer (or Enter to answer later): ', { isFreeText: true });
    return answer ? { revise: answer } : 'later';
  }
  for (;;) {
    const word = (await ask('[a]ccept, [r]evise, [d]rop, or Enter to decide later: '))?.toLowerCase();
    if (!word) return 'later';
    if ('accept'.startsWith(word) || 'yes'.startsWith(word)) return 'accept';
    if ('drop'.startsWith(word)) return 'drop';
    const revise = 'revise'.startsWith(word) && (await ask('What should change? ', { isFreeText: true }));
    if (revise) return { revise };
  }
}

function replyText(data: PlanReply): string {
  const { agent, goal, question } = data;
  return question
    ? `${oneLine(agent)} has a question about '${goal}':\n${quoted(question, '  ')}`
    : proposalText(data, new Date(), { withNotes: false });
}

function nextText(data: PlanReply, agent: string | undefined): string {
  if (data.question) return `\nTo answer it: git handoff plan ${data.goal} --revise TEXT`;
  return data.task.stage === 'proposed' ? (proposalChoices(data) as string) : `\n${acceptedText(data.task, agent)}`;
}
