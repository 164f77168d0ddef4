import { COMMON_HOOK, serverCommand, skillIn } from '../conventions.js';
import type { Agent } from '../descriptor.js';
import { PROVIDER_HOSTS } from '../runners/confined/needs.js';
import { opencodeLogin } from '../runners/logins.js';

export const opencode: Agent = {
  name: 'opencode',
  title: 'OpenCode',
  program: 'opencode',
  promptOptions: ['--prompt'],
  lowestVersion: '1.19.5',
  environment: {
    isInside: (env) => env.OPENCODE === '1',
    // OpenCode has no variable for its session, so our plugin sets this one.
    session: 'GIT_HANDOFF_SESSION',
    variables: /^OPENCODE(_PID)?$/,
  },
  tools: {
    // `task` starts a subagent, and the plugin sees each of the subagent's own calls.
    harmless: ['list', 'lsp', 'question', 'todoread', 'task'],
    pathFields: ['filePath'],
    folderFields: ['workdir'],
    mcpPrefixes: ['handoff_'],
  },
  hook: COMMON_HOOK,

  files({ scope, movedBy }) {
    const folder = scope === 'user' ? `${movedBy('XDG_CONFIG_HOME') ?? '.config'}/opencode` : '.opencode';
    const { command, args } = serverCommand('opencode');
    return [
      { kind: 'copy', path: `${folder}/plugins/handoff.js`, what: 'the plugin', source: 'opencode/plugin.js' },
      skillIn(),
      {
        kind: 'json-server',
        // OpenCode reads both paths. A project is less likely to track the one in the folder, which suits a local
        // set-up.
        path: scope === 'project' ? 'opencode.json' : `${folder}/opencode.json`,
        // OpenCode rewrites a file that lacks `$schema`.
        header: { $schema: 'https://opencode.ai/config.json' },
        comments: true,
        under: 'mcp',
        server: { type: 'local', command: [command, ...args] },
      },
    ];
  },

  steps: () => ['Start OpenCode again. With --pure it skips the plugin, and nothing is guarded.'],

  runner: async () => (await import('../runners/opencode.js')).opencode,
  login: opencodeLogin,
  needs: {
    folders: [
      {
        variable: 'XDG_CONFIG_HOME',
        usual: '.config',
        below: 'opencode',
        settings: [{ name: /^(opencode|config)\.jsonc?$/, servers: 'mcp' }, { name: /\.md$|^package(-lock)?\.json$/ }],
        shown: [
          'node_modules',
          ...['agent', 'command', 'plugin', 'skill', 'tool'].flatMap((name) => [name, `${name}s`]),
        ],
      },
      {
        variable: 'XDG_DATA_HOME',
        usual: '.local/share',
        below: 'opencode',
        login: {
          name: 'auth.json',
          under: '*',
          tokens: ['access', 'refresh'],
          times: ['expires'],
          account: 'accountId',
        },
      },
      { variable: 'XDG_STATE_HOME', usual: '.local/state', below: 'opencode', settings: [{ name: 'model.json' }] },
      // It installs plugins there, which one task must not be able to change for another.
      { variable: 'XDG_CACHE_HOME', usual: '.cache', below: 'opencode', settings: [{ name: 'models.json' }] },
    ],
    howToLogIn: "run 'opencode auth login'",
    keyReferences: /"apiKey"\s*:\s*"\{env:(\w+)\}/g,
    hosts: ['models.dev', '*.opencode.ai'],
    providers: PROVIDER_HOSTS,
    addressVariables: /^(ANTHROPIC|OPENAI)_BASE_URL$/,
    env: { OPENCODE_DISABLE_AUTOUPDATE: '1' },
  },
};
