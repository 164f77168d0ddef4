import { expect, test } from 'vitest';
import { isPermitted } from '../../lib/agents/runners/acp/permissions.js';
import { allowedPattern } from '../../lib/agents/runners/command-patterns.js';

const commands = allowedPattern({ prefixes: ['git handoff note'], lines: ['npm test'] });
const shell = (command) => ({ kind: 'execute', rawInput: { command } });
const edit = (...paths) => ({ kind: 'edit', locations: paths.map((path) => ({ path })) });

test.each([
  ['reading', { kind: 'read' }, ['all', 'work', 'read']],
  ['a required command', shell('npm test'), ['all', 'work']],
  ['the same, in a shell', shell(['/bin/bash', '-lc', 'npm test']), ['all', 'work']],
  ['a verb with a command after it', shell('git handoff note one x; rm -r .'), ['all']],
  ['a command that is only in the title', { kind: 'execute', title: 'npm test' }, ['all']],
  ['a command named like our tool', { kind: 'execute', title: 'handoff_show' }, ['all']],
  ['an edit in the worktree', edit('/tree/a', 'b'), ['all', 'work']],
  ['an edit outside it', edit('/tree/a', '../b'), ['all']],
  ["an edit of git's files", edit('.git/config'), ['all']],
  ['an edit of no named file', edit(), ['all']],
  ['our tool', { title: 'mcp__handoff__show' }, ['all', 'work']],
  ["our tool, in Gemini CLI's words", { kind: 'other', title: 'show (handoff MCP Server)' }, ['all', 'work']],
  ["another server's tool", { title: 'mcp__mail__send' }, ['all']],
  ['the web', { kind: 'fetch' }, ['all']],
])('an ACP agent asks for %s', (_, call, levels) => {
  expect(['all', 'work', 'read'].filter((level) => isPermitted({ level, commands }, call, '/tree'))).toEqual(levels);
});
