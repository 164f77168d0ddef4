import { COMMON_HOOK, HOOK_SECONDS, hookCommand, hookGroup, serverCommand, skillIn } from '../conventions.js';
import type { Agent } from '../descriptor.js';
import { geminiLogin } from '../runners/logins.js';

/** Gemini CLI keeps any variable with KEY in its name from a server, unless the server's entry names it. */
const PASSED_ON = { GIT_HANDOFF_KEY: `\${GIT_HANDOFF_KEY:-}` };

export const gemini: Agent = {
  name: 'gemini',
  title: 'Gemini CLI',
  program: 'gemini',
  promptOptions: ['-i'],
  lowestVersion: '0.72.0',
  // There is no `session` variable, because Gemini CLI tells the session's id only to its hooks.
  environment: {
    isInside: (env) => env.GEMINI_CLI === '1',
    variables: /^GEMINI_(CLI|CLI_IN_SHELL|SESSION_ID|PROJECT_DIR|CWD)$/,
  },
  tools: {
    shell: ['run_shell_command'],
    edit: ['write_file', 'replace'],
    harmless: `read_file read_many_files list_directory grep_search google_web_search web_fetch activate_skill ask_user
      write_todos update_topic get_internal_docs enter_plan_mode exit_plan_mode complete_task list_mcp_resources
      read_mcp_resource`.split(/\s+/),
    folderFields: ['dir_path'],
    mcpPrefixes: ['mcp_handoff_'],
  },
  hook: {
    events: { start: 'SessionStart', tool: 'BeforeTool' },
    prime: COMMON_HOOK.prime,
    deny: (reason) => ({ decision: 'deny', reason }),
  },

  files({ movedBy }) {
    const home = movedBy('GEMINI_CLI_HOME') ?? '.';
    const settings = { path: `${home}/.gemini/settings.json`, comments: true };
    const group = hookGroup(hookCommand('gemini'), HOOK_SECONDS * 1000);
    return [
      { kind: 'hooks', ...settings, entries: { SessionStart: group, BeforeTool: group } },
      skillIn(`${home}/.agents`),
      { kind: 'json-server', ...settings, server: { ...serverCommand('gemini'), env: PASSED_ON } },
    ];
  },

  steps: ({ scope }) => [
    scope !== 'user' &&
      'Start Gemini CLI again, and trust this folder when it asks. Until then, and with --skip-trust, nothing is guarded.',
  ],

  runner: async () => (await import('../runners/gemini.js')).gemini,
  login: geminiLogin,
  needs: {
    folders: [
      {
        variable: 'GEMINI_CLI_HOME',
        usual: '.',
        below: '.gemini',
        settings: [
          { name: 'settings.json', without: ['tools.sandbox', 'security.toolSandboxing'], servers: 'mcpServers' },
          { name: /\.md$|^(\.env|google_accounts\.json|installation_id)$/ },
        ],
        shown: ['agents', 'commands', 'policies', 'skills'],
        login: {
          name: 'oauth_creds.json',
          tokens: ['access_token', 'refresh_token', 'id_token'],
          times: ['expiry_date'],
        },
      },
    ],
    howToLogIn: "unset GEMINI_FORCE_ENCRYPTED_FILE_STORAGE, run 'gemini' and log in again",
    hosts: ['generativelanguage', 'cloudcode-pa', 'aiplatform', 'oauth2', 'www'].map(
      (name) => `${name}.googleapis.com`,
    ),
    addressVariables: /^(GOOGLE_(GEMINI|VERTEX)_BASE_URL|CODE_ASSIST_ENDPOINT)$/,
    env: { GEMINI_FORCE_ENCRYPTED_FILE_STORAGE: undefined, GEMINI_CLI_TRUSTED_FOLDERS_PATH: undefined },
  },
};
