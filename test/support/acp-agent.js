// An agent that speaks the Agent Client Protocol by a script. It uses no SDK, so that it checks ours against the wire.
// Its argument is a folder with `script.json`, where it also records every message that it gets, in `heard`.
import { execSync } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const folder = process.argv[2];
const { capabilities = {}, refuses = {}, turns } = JSON.parse(readFileSync(join(folder, 'script.json'), 'utf8'));
const SESSION = 'the-session';
const answers = new Map();
let cancel = () => {};
let lastId = 0;

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const update = (fields) => send({ method: 'session/update', params: { sessionId: SESSION, update: fields } });
const say = (text) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });

async function runShell(command) {
  const toolCall = { toolCallId: `call-${++lastId}`, title: 'Terminal', kind: 'execute' };
  update({ sessionUpdate: 'tool_call', ...toolCall, status: 'pending', rawInput: {} });
  const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ kind, name: kind, optionId: kind }));
  const params = { sessionId: SESSION, toolCall: { toolCallId: toolCall.toolCallId, rawInput: { command } }, options };
  send({ id: lastId, method: 'session/request_permission', params });
  const { outcome } = await new Promise((resolve) => answers.set(lastId, resolve));
  const isAllowed = outcome.optionId === 'allow_once';
  const text = isAllowed ? execSync(`(${command}) 2>&1; true`, { encoding: 'utf8' }) : 'Denied';
  const content = [{ type: 'content', content: { type: 'text', text } }];
  const status = isAllowed ? 'completed' : 'failed';
  update({ sessionUpdate: 'tool_call_update', toolCallId: toolCall.toolCallId, status, content });
}

async function takeTurn() {
  const counter = join(folder, 'turn');
  const turn = existsSync(counter) ? Number(readFileSync(counter, 'utf8')) : 0;
  writeFileSync(counter, String(turn + 1));
  for (const step of turns[turn]) {
    if (step.say) say(step.say);
    if (step.shell) await runShell(step.shell);
    if (step.cost)
      update({ sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount: step.cost, currency: 'USD' } });
    if (step.stall) await new Promise((resolve) => (cancel = resolve));
    if (step.crash) {
      console.error(step.crash);
      process.exit(4);
    }
    if (step.error || step.result) return { error: step.error, result: step.result };
  }
  return { result: { stopReason: 'end_turn', usage: { inputTokens: 7, outputTokens: 3, totalTokens: 10 } } };
}

const METHODS = {
  initialize: () => ({ result: { protocolVersion: 1, agentCapabilities: capabilities } }),
  'session/new': () => ({ result: { sessionId: SESSION } }),
  'session/resume': () => ({ result: {} }),
  'session/load': () => {
    say('An old reply.');
    return { result: {} };
  },
  'session/prompt': takeTurn,
};

createInterface({ input: process.stdin }).on('line', async (line) => {
  appendFileSync(join(folder, 'heard'), `${line}\n`);
  const { id, method, result } = JSON.parse(line);
  if (!method) answers.get(id)(result);
  else if (method === 'session/cancel') cancel();
  else send({ id, ...(refuses[method] ? { error: refuses[method] } : await METHODS[method]()) });
});
