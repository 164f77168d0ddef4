// Written from Cursor's documentation and its SDK. The program itself has not been run.
import { HOOK_SECONDS, hookCommand, serverCommand, skillIn } from '../conventions.js';
import type { Agent } from '../descriptor.js';
import { cursorLogin } from '../runners/logins.js';

export const cursor: Agent = {
  name: 'cursor',
  title: 'Cursor',
  program: 'cursor-agent',
  promptOptions: [],
  lowestVersion: null,
  environment: {
    isInside: (env) => Boolean(env.CURSOR_AGENT),
    session: 'CURSOR_CONVERSATION_ID',
    variables: /^CURSOR_(AGENT|CONVERSATION_ID)$/,
    usuallyOuter: true,
  },
  tools: {
    shell: ['Shell'],
    edit: ['Delete'],
    harmless: ['List', 'ReadLints', 'ListMcpResources', 'FetchMcpResource'],
    folderFields: ['working_directory', 'cwd'],
    // Cursor leaves the server's name out of an MCP tool's name.
    mcpPrefixes: ['MCP:'],
  },
  hook: {
    events: { start: 'sessionStart', tool: 'preToolUse' },
    originOf: ({ cwd, workspace_roots: roots, conversation_id: conversation, session_id: session }) => ({
      cwd: cwd || (Array.isArray(roots) && roots[0]),
      session: conversation || session,
    }),
    isOwn: (event) => 'cursor_version' in event,
    prime: (text) => ({ additional_context: text }),
    deny: (reason) => ({ permission: 'deny', user_message: reason, agent_message: reason }),
  },
  borrows: 'claude',

  files() {
    const handler = { command: hookCommand('cursor'), timeout: HOOK_SECONDS };
    return [
      {
        kind: 'hooks',
        path: '.cursor/hooks.json',
        header: { version: 1 },
        entries: { sessionStart: handler, preToolUse: handler },
      },
      skillIn(),
      { kind: 'json-server', path: '.cursor/mcp.json', server: { type: 'stdio', ...serverCommand('cursor') } },
    ];
  },

  steps: () => ["Start Cursor again, and approve the MCP server 'handoff' when it asks."],

  runner: async () => (await import('../runners/cursor.js')).cursor,
  login: cursorLogin,
  needs: {
    folders: [
      {
        variable: 'CURSOR_CONFIG_DIR',
        usual: '.cursor',
        settings: [
          { name: 'cli-config.json', without: ['sandbox'] },
          { name: 'mcp.json', servers: 'mcpServers' },
          { name: 'hooks.json' },
        ],
        shown: ['commands', 'rules', 'skills'],
      },
      { variable: 'CURSOR_DATA_DIR', usual: '.cursor' },
      {
        variable: 'XDG_CONFIG_HOME',
        usual: '.config',
        below: 'cursor',
        neighbours: ['git', 'go', 'mise', 'pip', 'pnpm', 'uv'],
        login: { name: 'auth.json', tokens: ['accessToken', 'refreshToken'], times: [] },
      },
    ],
    loginVariables: ['CURSOR_AUTH_TOKEN'],
    howToLogIn: 'set CURSOR_API_KEY, and switch allowApiKey on for this agent',
    hosts: ['*.cursor.sh', '*.cursorapi.com', 'cursor.com'],
    addressVariables: /^CURSOR_API_(ENDPOINT|BASE_URL)$/,
  },
};
