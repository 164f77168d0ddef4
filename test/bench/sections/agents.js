// What an agent pays on every tool call, and for a read over MCP.
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { bareNode, git, handoff, median, PROGRAM, report, reportRatio, timeInTurns } from '../measure.js';
import { copyOfStore, emptyFolder } from '../stores.js';

export default async function agents({ size }) {
  const place = await copyOfStore(size);
  const handedOff = emptyFolder('handed-off');
  git(place, 'worktree', 'add', '-q', '--detach', handedOff.cwd);
  const claude = ['--as', 'claude', '--session', 'bench'];
  handoff(place, ['claim', 't420', ...claude]);
  handoff(handedOff, ['claim', 't410', ...claude]);
  handoff(handedOff, ['yield', 't410', ...claude]);
  const edit = (where, denied) => () => {
    const event = {
      hook_event_name: 'PreToolUse',
      session_id: 'bench',
      cwd: where.cwd,
      tool_name: 'Edit',
      tool_input: { file_path: join(where.cwd, 'README.md') },
    };
    if (handoff(where, ['hook'], { input: JSON.stringify(event) }).includes('"deny"') !== denied)
      throw new Error('the guard misjudged an edit');
  };
  const ms = timeInTurns({ bare: bareNode(place), allows: edit(place, false), denies: edit(handedOff, true) }, 31);
  reportRatio('The guard, allowing an edit', ms.allows, ms.bare, 1.4);
  reportRatio('The guard, denying one', ms.denies, ms.bare, 1.4);

  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [PROGRAM, 'mcp'], ...place }));
  const times = [];
  for (let round = 0; round < 100; round++) {
    const start = performance.now();
    const result = await client.callTool({ name: 'show', arguments: { task: `t${round}` } });
    times.push(performance.now() - start);
    if (result.isError) throw new Error(result.content[0].text);
  }
  await client.close();
  report('A warm read over MCP', median(times), ' ms', { limit: 15 });
}
