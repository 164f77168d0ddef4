import { COMMON_HOOK, serverCommand, skillIn } from '../conventions.js';
import type { Agent } from '../descriptor.js';
import { piLogin } from '../runners/logins.js';

export const pi: Agent = {
  name: 'pi',
  title: 'Pi',
  program: 'pi',
  promptOptions: [],
  // The first version with MCP. On Node 20, npm installs 0.74.2, which is too old.
  lowestVersion: '0.99.0',
  environment: {
    isInside: (env) => Boolean(env.PI_CODING_AGENT),
    session: 'PI_SESSION_ID',
    variables: /^PI_(CODING_AGENT|SESSION_ID|SESSION_FILE)$/,
  },
  tools: { harmless: ['find', 'tool_search'], mcpPrefixes: ['mcp__handoff__'] },
  hook: COMMON_HOOK,

  files({ scope, movedBy }) {
    const folder = scope === 'user' ? (movedBy('PI_CODING_AGENT_DIR') ?? '.pi/agent') : '.pi';
    return [
      { kind: 'copy', path: `${folder}/extensions/handoff.js`, what: 'the extension', source: 'pi/extension.js' },
      skillIn(),
      { kind: 'copy', path: `${folder}/prompts/handoff.md`, what: 'the /handoff command', source: 'pi/prompt.md' },
      { kind: 'json-server', path: `${folder}/mcp.json`, server: { ...serverCommand('pi'), exposure: 'direct' } },
    ];
  },

  steps: ({ scope }) => [
    scope !== 'user' &&
      'Start Pi again, and trust this project when it asks; headless, add --approve. Until then nothing is guarded.',
  ],

  runner: async () => (await import('../runners/pi.js')).pi,
  login: piLogin,
};
