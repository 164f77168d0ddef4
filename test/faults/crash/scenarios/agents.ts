// What agents keep and run: their settings, their memory, the hook and the MCP server.
import * as handoff from '../../../../lib/index.js';
import { shell } from '../../../agents/events.js';
import { OPERATION } from '../attempt.js';

const remembered = ({ context }) => handoff.writeMemory(context, { name: 'setup', text: 'Start the database' });
const ownSettings = ({ repo }) => repo.write('.claude/settings.json', '{\n  "model": "opus"\n}\n');

const MCP_CALL = [
  {
    id: 1,
    method: 'initialize',
    params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } },
  },
  { method: 'notifications/initialized' },
  {
    id: 2,
    method: 'tools/call',
    params: { name: 'add', arguments: { title: 'Work', id: 'work', operation: OPERATION } },
  },
];

const askToResume = ({ repo }) =>
  JSON.stringify({ ...shell('git handoff resume held'), session_id: 's2', cwd: repo.path });

export const AGENTS = [
  { run: 'setup claude', arrange: ownSettings, core: true },
  { run: 'setup codex' },
  { run: 'setup claude --remove', arrange: ({ repo }) => ownSettings({ repo }) && repo.ok('setup', 'claude') },
  { run: 'memory write setup Corrected', arrange: remembered },
  { run: 'memory forget setup', arrange: remembered, refusesRepeat: 'memory-not-found' },
  { run: 'board --html board.html' },
  {
    run: 'mcp',
    input: () => MCP_CALL.map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`).join(''),
    talk: async (running) => !(await running).stdout.includes('"isError":true'),
  },
  {
    run: 'hook --agent codex',
    arrange: ({ context }) => handoff.yieldTask(context, { task: 'held', next: 'Go on' }),
    input: askToResume,
    changesNothingVisible: true,
  },
];
