import { sha256 } from '../../signing/canonical.js';
import { COMMON_HOOK, hookCommand, hookGroup, serverCommand, skillIn } from '../conventions.js';
import type { Agent } from '../descriptor.js';
import { claudeLogin } from '../runners/logins.js';

export const claude: Agent = {
  name: 'claude',
  title: 'Claude Code',
  program: 'claude',
  promptOptions: [],
  lowestVersion: '2.1.358',
  environment: {
    // CLAUDECODE alone is also set in an IDE's terminal, where a person types.
    isInside: (env) => Boolean(env.CLAUDECODE && (env.CLAUDE_CODE_SESSION_ID || env.CLAUDE_CODE_CHILD_SESSION)),
    session: 'CLAUDE_CODE_SESSION_ID',
    variables:
      /^CLAUDE(CODE|_PID|_PROJECT_DIR|_ENV_FILE|_CODE_(SESSION_ID|CHILD_SESSION|ENTRYPOINT|SSE_PORT|MESSAGING_.*))$/,
    usuallyOuter: true,
  },
  tools: {
    // Starting a subagent is harmless, because the hook sees each of the subagent's own calls.
    harmless: `Agent Task TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate ToolSearch LSP EnterPlanMode
      ExitPlanMode EnterWorktree ListMcpResourcesTool ReadMcpResourceTool WaitForMcpServers SendMessage
      StructuredOutput`.split(/\s+/),
    harmlessIf: { ExitWorktree: ({ action }) => action === 'keep' },
    // The second prefix is used when the tools come from the plugin.
    mcpPrefixes: ['mcp__handoff__', 'mcp__plugin_git-handoff_handoff__'],
  },
  hook: COMMON_HOOK,

  files({ scope, movedBy }) {
    const moved = movedBy('CLAUDE_CONFIG_DIR');
    const folder = moved ?? '.claude';
    const group = hookGroup(hookCommand('claude'));
    return [
      {
        kind: 'hooks',
        path: `${folder}/${scope === 'local' ? 'settings.local.json' : 'settings.json'}`,
        entries: { SessionStart: group, PreToolUse: group, StopFailure: group },
        offSwitch: { setting: 'disableAllHooks', overriddenIn: ['settings.local.json'] },
      },
      skillIn(folder),
      {
        kind: 'json-server',
        path: scope === 'user' ? `${moved ?? '.'}/.claude.json` : '.mcp.json',
        server: { type: 'stdio', ...serverCommand('claude') },
      },
    ];
  },

  steps: ({ scope }) => [
    scope !== 'user' && "Start Claude Code again, and approve the MCP server 'handoff' when it asks.",
  ],

  runner: async () => (await import('../runners/claude.js')).claude,
  login: claudeLogin,
  workerCommands: ['git add', 'git commit'],
  needs: {
    folders: [
      {
        variable: 'CLAUDE_CONFIG_DIR',
        usual: '.claude',
        settings: [
          { name: 'settings.json', without: ['sandbox', 'permissions.ask'], variables: 'env' },
          {
            name: '.claude.json',
            inHome: true,
            only: ['oauthAccount', 'primaryApiKey', 'userID', 'hasCompletedOnboarding', 'mcpServers'],
            servers: 'mcpServers',
          },
          { name: /\.md$/ },
        ],
        shown: ['agents', 'commands', 'hooks', 'output-styles', 'plugins', 'rules', 'skills'],
        login: {
          name: '.credentials.json',
          under: 'claudeAiOauth',
          tokens: ['accessToken', 'refreshToken'],
          times: ['expiresAt', 'refreshTokenExpiresAt'],
          keychainItem: ({ CLAUDE_CONFIG_DIR: moved }) =>
            `Claude Code-credentials${moved ? `-${sha256(moved.normalize()).slice(0, 8)}` : ''}`,
        },
      },
    ],
    loginVariables: ['CLAUDE_CODE_OAUTH_TOKEN'],
    howToLogIn: "run 'claude setup-token', and set CLAUDE_CODE_OAUTH_TOKEN to the token that it prints",
    hosts: ['api.anthropic.com', 'platform.claude.com', 'claude.ai'],
    addressVariables: /^ANTHROPIC_\w*BASE_URL$/,
    env: { CLAUDE_SECURESTORAGE_CONFIG_DIR: undefined, DISABLE_AUTOUPDATER: '1' },
  },
};
