// What differs between the agents: how each is pointed at the mock, started headless, and read afterwards.
import { chat } from './wire/chat.js';
import { generateContent } from './wire/generate-content.js';
import { messages } from './wire/messages.js';
import type { Protocol } from './wire/protocol.js';
import { responses } from './wire/responses.js';

export const AGENT_NAMES = ['claude', 'codex', 'pi', 'gemini', 'opencode', 'copilot'] as const;
export type AgentName = (typeof AGENT_NAMES)[number];

interface Profile {
  protocol: Protocol;
  env(modelUrl: string): Record<string, string>;
  /** Configuration files, by path under HOME. */
  files(modelUrl: string): Record<string, string>;
  /** Options that come before the caller's, and make the agent print JSON Lines. The prompt goes to stdin. */
  headless: string[];
  /** Stand in for a user who has trusted the project and its hooks, and lets the agent edit and run commands. */
  approvals: string[];
  /** The field of an output event that holds the session's id. */
  sessionField: string;
}

const DUMMY_KEY = 'dummy-key-for-the-mock-model';

const claude: Profile = {
  protocol: messages,
  env: (modelUrl) => ({
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: DUMMY_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  }),
  files: () => ({}),
  headless: ['-p', '--output-format', 'stream-json', '--verbose'],
  approvals: ['--permission-mode', 'acceptEdits', '--allowedTools=Bash,mcp__handoff'],
  sessionField: 'session_id',
};

// The model's name decides the tools. This one gets them directly; later ones reach them only through scripts.
// Test repositories live in /tmp, which the sandbox would leave writable, unlike a real project's surroundings.
// With analytics on and no network, each run takes five seconds longer.
const codexConfig = (modelUrl: string) => `model = "gpt-5.5"
model_provider = "mock"
sandbox_workspace_write.exclude_slash_tmp = true
analytics.enabled = false

[model_providers.mock]
name = "mock"
base_url = "${modelUrl}/v1"
env_key = "MOCK_MODEL_KEY"
wire_api = "responses"
`;

const codex: Profile = {
  protocol: responses,
  env: () => ({ MOCK_MODEL_KEY: DUMMY_KEY }),
  files: (modelUrl) => ({ '.codex/config.toml': codexConfig(modelUrl) }),
  headless: ['exec', '--json'],
  approvals: ['--sandbox', 'workspace-write', '--trust', '--dangerously-bypass-hook-trust'],
  sessionField: 'thread_id',
};

const pi: Profile = {
  protocol: chat({
    shell: ({ command }) => ['bash', { command }],
    write: ({ path, content }) => ['write', { path, content }],
    edit: ({ path, before, after }) => ['edit', { path, edits: [{ oldText: before, newText: after }] }],
    mcp: ({ server, tool, input }) => [`mcp__${server}__${tool}`, input],
  }),
  env: () => ({ PI_OFFLINE: '1' }),
  files(modelUrl) {
    const mock = { baseUrl: `${modelUrl}/v1`, api: 'openai-completions', apiKey: DUMMY_KEY, models: [{ id: 'mock' }] };
    return {
      '.pi/agent/models.json': JSON.stringify({ providers: { mock } }),
      '.pi/agent/settings.json': JSON.stringify({ defaultProvider: 'mock', defaultModel: 'mock' }),
    };
  },
  headless: ['-p', '--mode', 'json'],
  approvals: ['--approve'],
  sessionField: 'id',
};

// With a model named, Gemini CLI makes no extra request to choose one.
const geminiSettings = {
  security: { auth: { selectedType: 'gemini-api-key' } },
  model: { name: 'gemini-2.5-flash' },
  privacy: { usageStatisticsEnabled: false },
};

const gemini: Profile = {
  protocol: generateContent,
  env: (modelUrl) => ({ GOOGLE_GEMINI_BASE_URL: modelUrl, GEMINI_API_KEY: DUMMY_KEY }),
  files: () => ({
    '.gemini/settings.json': JSON.stringify(geminiSettings),
    '.gemini/trustedFolders.json': JSON.stringify({ '/': 'TRUST_FOLDER' }),
  }),
  headless: ['--output-format', 'stream-json'],
  approvals: ['--approval-mode', 'yolo'],
  sessionField: 'session_id',
};

const opencode: Profile = {
  protocol: chat({
    shell: ({ command }) => ['bash', { command, description: 'Run it' }],
    write: ({ path, content }) => ['write', { filePath: path, content }],
    edit: ({ path, before, after }) => ['edit', { filePath: path, oldString: before, newString: after }],
    mcp: ({ server, tool, input }) => [`${server}_${tool}`, input],
  }),
  // Before it loads a plugin it installs a package, and with no network it would try for over a minute.
  env: () => ({ OPENCODE_DISABLE_MODELS_FETCH: '1', npm_config_offline: 'true' }),
  files(modelUrl) {
    const options = { baseURL: `${modelUrl}/v1`, apiKey: DUMMY_KEY };
    const mock = {
      npm: '@ai-sdk/openai-compatible',
      options,
      models: { mock: { cost: { input: 1000, output: 1000 } } },
    };
    return { '.config/opencode/opencode.json': JSON.stringify({ model: 'mock/mock', provider: { mock } }) };
  },
  // Without a title, it asks the model for one.
  headless: ['run', '--format', 'json', '--title', 'Test'],
  approvals: [],
  sessionField: 'sessionID',
};

const copilot: Profile = {
  protocol: chat({
    shell: ({ command }) => ['bash', { command, description: 'Run it' }],
    write: ({ path, content }) => ['create', { path, file_text: content }],
    edit: ({ path, before, after }) => ['edit', { path, old_str: before, new_str: after }],
    mcp: ({ server, tool, input }) => [`${server}-${tool}`, input],
  }),
  env: (modelUrl) => ({ COPILOT_PROVIDER_BASE_URL: `${modelUrl}/v1`, COPILOT_MODEL: 'mock', COPILOT_OFFLINE: 'true' }),
  files: () => ({}),
  headless: ['--output-format', 'json', '--no-ask-user'],
  approvals: ['--allow-all-tools', '--trust-folder'],
  sessionField: 'sessionId',
};

export const PROFILES: Record<AgentName, Profile> = { claude, codex, pi, gemini, opencode, copilot };
