import { COMMON_HOOK, serverCommand, skillIn } from '../conventions.js';
import type { Agent } from '../descriptor.js';
import { PROVIDER_HOSTS } from '../runners/confined/needs.js';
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
  needs: {
    folders: [
      {
        variable: 'PI_CODING_AGENT_DIR',
        usual: '.pi/agent',
        settings: [
          { name: 'settings.json', without: ['sessionDir'] },
          { name: 'mcp.json', servers: 'mcpServers' },
          { name: /\.md$|^models(-store)?\.json$/i },
        ],
        shown: ['bin', 'extensions', 'git', 'npm', 'prompts', 'skills'],
        login: {
          name: 'auth.json',
          under: '*',
          tokens: ['access', 'refresh'],
          times: ['expires'],
          account: 'accountId',
        },
      },
    ],
    loginVariables: ['ANTHROPIC_OAUTH_TOKEN'],
    howToLogIn: "run 'pi', and log in with /login",
    keyReferences: /"apiKey"\s*:\s*"\$?\{?(\w+)\}?"/g,
    hosts: [],
    providers: PROVIDER_HOSTS,
    addressVariables: /^(ANTHROPIC|(AZURE_)?OPENAI)_BASE_URL$/,
    env: { PI_CODING_AGENT_SESSION_DIR: undefined },
  },
};
