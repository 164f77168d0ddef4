import { COMMON_HOOK, HOOK_SECONDS, hookCommand, serverCommand, skillIn } from '../conventions.js';
import type { Agent } from '../descriptor.js';
import { copilotLogin } from '../runners/logins.js';

export const copilot: Agent = {
  name: 'copilot',
  title: 'Copilot CLI',
  program: 'copilot',
  promptOptions: ['-i'],
  lowestVersion: '1.0.102',
  environment: {
    // Copilot's hooks get only COPILOT_CLI, and its MCP servers only COPILOT_AGENT_SESSION_ID.
    isInside: (env) => Boolean(env.COPILOT_CLI || env.COPILOT_AGENT_SESSION_ID),
    session: 'COPILOT_AGENT_SESSION_ID',
    variables: /^COPILOT_(CLI|AGENT_SESSION_ID|PROJECT_DIR|HOOK_DIR)$/,
  },
  tools: {
    edit: ['create'],
    harmless: `view web_fetch ask_user report_intent read_bash list_bash stop_bash read_powershell list_powershell
      stop_powershell read_agent list_agents fetch_copilot_cli_documentation task_complete`.split(/\s+/),
    mcpPrefixes: ['handoff-'],
  },
  // Under these event names it sends the common fields and tool names.
  hook: {
    events: { start: 'SessionStart', tool: 'PreToolUse' },
    prime: (additionalContext) => ({ additionalContext }),
    deny: COMMON_HOOK.deny,
  },
  borrows: 'claude',

  files({ scope, movedBy }) {
    const folder = scope === 'user' ? (movedBy('COPILOT_HOME') ?? '.copilot') : '.github';
    const handler = { type: 'command', command: hookCommand('copilot'), timeoutSec: HOOK_SECONDS };
    return [
      {
        kind: 'hooks',
        path: `${folder}/hooks/handoff.json`,
        header: { version: 1 },
        entries: { SessionStart: handler, PreToolUse: handler },
        offSwitch: { setting: 'disableAllHooks', overriddenIn: [] },
      },
      skillIn(),
      {
        kind: 'json-server',
        path: `${folder}/${scope === 'user' ? 'mcp-config.json' : 'mcp.json'}`,
        server: { type: 'stdio', ...serverCommand('copilot'), tools: ['*'] },
      },
    ];
  },

  steps: ({ scope }) => [
    scope !== 'user' &&
      'Start Copilot again, and trust this folder when it asks; headless, add --trust-folder. Until then nothing is guarded.',
  ],

  runner: async () => (await import('../runners/copilot.js')).copilot,
  login: copilotLogin,
  // The login that `copilot login` stores may push to the user's repositories, as that of `gh` may. So neither is taken in.
  needs: {
    folders: [
      {
        variable: 'COPILOT_HOME',
        usual: '.copilot',
        settings: [
          { name: 'settings.json', without: ['sandbox', 'trustedFolders'] },
          { name: 'mcp-config.json', servers: 'mcpServers' },
          { name: /\.md$/ },
        ],
        shown: ['agents', 'hooks', 'instructions', 'skills'],
      },
      // It unpacks its own code there, which one task must not be able to change for another.
      { variable: 'COPILOT_CACHE_HOME', usual: '.cache/copilot' },
    ],
    loginVariables: ['COPILOT_GITHUB_TOKEN'],
    objectionTo(token, env) {
      if (/^gh[opsu]_/.test(token)) return 'is not a fine-grained token, and may be able to push';
      return [env.GH_TOKEN, env.GITHUB_TOKEN].includes(token) ? 'is also the token of your other tools' : undefined;
    },
    howToLogIn:
      "make a fine-grained personal access token on GitHub with only the 'Copilot Requests' permission and no repository permissions, and set COPILOT_GITHUB_TOKEN to it",
    keyVariables: /^COPILOT_PROVIDER_/,
    hosts: ['*.githubcopilot.com', 'api.github.com'],
    addressVariables: /^COPILOT_(PROVIDER_BASE|API)_URL$/,
    env: { COPILOT_AUTO_UPDATE: 'false', COPILOT_PKG_CACHE_HOME: undefined },
  },
};
