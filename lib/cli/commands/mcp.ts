import { once } from 'node:events';
import { AGENT_NAMES } from '../../agents/registry.js';
import { invalid } from '../../errors.js';
import { defineCommand } from '../command.js';
import { text } from '../flags.js';
import { chosenIdentity } from '../identity.js';

export default defineCommand({
  group: 'Agents',
  summary: 'Serve tasks, handoffs and memory to an agent over MCP, on standard input and output',
  description: "The agent's name is fixed at launch. The server never runs a command, so captures stay in the shell.",
  flags: { agent: text(`The program that starts the server: ${AGENT_NAMES.join(', ')}`) },
  reads: 'the ledger, the working files and your memory',
  writes: 'what the tools that are called write',
  examples: ['git handoff mcp --agent codex'],
  async run({ flags }, { cwd, env, output, broker }) {
    const { inThisProcess, serve } = await import('../../agents/mcp/server.js');
    // A session that Claude Code names at launch is not used: it goes stale on /clear, while the shell's moves on.
    const options = { cwd, env: { GIT_TERMINAL_PROMPT: '0', ...env }, ...chosenIdentity(flags, env) };
    const performerFor = broker
      ? (await import('../../broker/tool-calls.js')).throughBroker(broker)
      : inThisProcess(options);
    serve(performerFor, process.stdin, process.stdout);
    // By `beforeExit` the input has ended or been given up on, and every call has been answered.
    await once(process, 'beforeExit');
    // Standard output belongs to the protocol.
    output.json = false;
    if (!process.stdin.readableEnded && !process.stdout.errored)
      throw invalid('too-large', 'a message is too long to read, so the server has stopped');
    return { data: {}, text: '' };
  },
});
