// What differs between the agents: how each is pointed at the mock, started headless, and read afterwards.

export const AGENT_NAMES = ['claude', 'codex', 'pi'] as const;
export type AgentName = (typeof AGENT_NAMES)[number];

interface Profile {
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
  env: () => ({ MOCK_MODEL_KEY: DUMMY_KEY }),
  files: (modelUrl) => ({ '.codex/config.toml': codexConfig(modelUrl) }),
  headless: ['exec', '--json'],
  approvals: ['--sandbox', 'workspace-write', '--trust', '--dangerously-bypass-hook-trust'],
  sessionField: 'thread_id',
};

const pi: Profile = {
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

export const PROFILES: Record<AgentName, Profile> = { claude, codex, pi };
