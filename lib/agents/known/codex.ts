import { COMMON_HOOK, hookGroup, serverCommand, skillIn } from '../conventions.js';
import type { Agent } from '../descriptor.js';
import { codexLogin } from '../runners/logins.js';

/** Codex gives a server only the variables that it names. These find the key, name the caller and reach a remote. */
const SERVER_VARIABLES = [
  'GIT_HANDOFF_AGENT',
  'GIT_HANDOFF_SESSION',
  'GIT_HANDOFF_KEY',
  'XDG_CONFIG_HOME',
  'SSH_AUTH_SOCK',
  'GIT_SSH_COMMAND',
];

export const codex: Agent = {
  name: 'codex',
  title: 'Codex',
  program: 'codex',
  promptOptions: [],
  lowestVersion: '0.177.3',
  environment: {
    isInside: (env) => Boolean(env.CODEX_THREAD_ID),
    session: 'CODEX_THREAD_ID',
    variables: /^CODEX_(THREAD_ID|SESSION_ID|TOOL_CALL_ID|VERSION|CI)$/,
  },
  tools: {
    // `exec` and `wait` run a script, and the hook sees each call that the script makes.
    harmless: `exec wait update_plan view_image web_search tool_search request_user_input list_mcp_resources
      list_mcp_resource_templates read_mcp_resource`.split(/\s+/),
    mcpPrefixes: ['mcp__handoff__'],
  },
  hook: COMMON_HOOK,

  files({ movedBy }) {
    const folder = movedBy('CODEX_HOME') ?? '.codex';
    // Codex ties its user's approval to this exact command, and a hook that fails blocks nothing there.
    const group = hookGroup('git handoff hook --agent codex');
    return [
      {
        kind: 'hooks',
        path: `${folder}/hooks.json`,
        entries: { SessionStart: group, PreToolUse: group },
        approved: true,
      },
      skillIn(),
      {
        kind: 'toml-server',
        path: `${folder}/config.toml`,
        server: { ...serverCommand('codex'), env_vars: SERVER_VARIABLES, default_tools_approval_mode: 'approve' },
      },
      { kind: 'copy', path: `${folder}/rules/handoff.rules`, what: 'the sandbox rule', source: 'codex/handoff.rules' },
    ];
  },

  steps: ({ scope }) => [
    scope !== 'user' && 'Start Codex again, and trust this project when it asks.',
    'Approve both hooks in /hooks. Until then Codex skips them without a word, and nothing is guarded.',
    "Codex's sandbox makes .git read-only. The rule and the MCP tools now write the store outside it, without asking.",
    "'git handoff capture' runs a command, so it stays in the sandbox: approve each capture when Codex asks, or start Codex with --add-dir and the repository's .git folder.",
  ],

  runner: async () => (await import('../runners/codex.js')).codex,
  login: codexLogin,
  needs: {
    folders: [
      {
        variable: 'CODEX_HOME',
        usual: '.codex',
        settings: [
          {
            name: /(^|\.)config\.toml$/,
            // `projects` would make a reviewer trust the settings among the files under review.
            without: ['projects', 'notify', 'cli_auth_credentials_store', 'sqlite_home', 'log_dir'],
            servers: 'mcp_servers',
            variables: 'shell_environment_policy.set',
          },
          { name: /\.md$|^hooks\.json$/ },
        ],
        shown: ['agents', 'prompts', 'rules', 'skills'],
        login: {
          name: 'auth.json',
          tokens: ['tokens.access_token', 'tokens.refresh_token', 'tokens.id_token'],
          times: ['last_refresh'],
          account: 'tokens.account_id',
        },
      },
    ],
    loginVariables: ['CODEX_ACCESS_TOKEN'],
    howToLogIn: `set cli_auth_credentials_store = "file" in Codex's config.toml, and run 'codex login' again`,
    keychainSetting: /^\s*cli_auth_credentials_store\s*=\s*["'](keyring|auto)/m,
    keyReferences: /\benv_key\s*=\s*["'](\w+)/g,
    hosts: ['chatgpt.com', 'api.openai.com', 'auth.openai.com'],
    addressVariables: /^(OPENAI|CODEX)_\w*BASE_URL$/,
    env: { CODEX_SQLITE_HOME: undefined },
  },
};
