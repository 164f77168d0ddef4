import { AGENT_NAMES } from '../../agents/registry.js';
import { defineCommand } from '../command.js';
import { text } from '../flags.js';
import { runHook } from '../run-hook.js';

// The program starts hook-main.ts when `hook` is its first word. This file gives the help, and serves `--json hook`.
export default defineCommand({
  group: 'Agents',
  summary: "Answer one event of a coding agent; the hooks that 'setup' installs run this",
  description:
    'It reads the event as JSON on standard input. It primes a session that starts, denies a change to a worktree that was handed off, and renews claims. It always exits 0, so that a failure of its own blocks nothing.',
  flags: { agent: text(`The program that sends the event: ${AGENT_NAMES.join(', ')}`) },
  reads: 'the event and the ledger',
  writes: "the guard's private notes; a renewal runs in the background",
  examples: ['git handoff hook --agent claude < event.json'],
  async run({ flags }) {
    const reply = await runHook(flags);
    return { data: { reply: reply ?? null }, text: reply ? JSON.stringify(reply) : '' };
  },
});
