// Where each agent looks for hooks, skills and MCP servers, and what it asks its user before it uses them.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { HOOK_FILES } from '../../generated/hooks.js';
import type { Environment } from '../../git/git.js';
import { EDIT_TOOLS, MCP_TOOLS, SHELL_TOOLS } from '../guard/tool-call.js';
import { type HookGroup, hookEntries, serverEntry } from './json-settings.js';
import { type Part, wholeFile } from './part.js';
import { serverTable } from './toml-settings.js';

export const AGENTS = ['claude', 'codex', 'pi'] as const;
export type AgentName = (typeof AGENTS)[number];

export interface Scope {
  /** The project's worktree, or null for the user's own settings. */
  root: string | null;
  env: Environment;
}

/** Long enough to rebuild the cache of a large store. */
const HOOK_SECONDS = 30;

/** Codex gives a server only the variables that it names. These find the key, name the caller and reach a remote. */
const SERVER_VARIABLES = [
  'GIT_HANDOFF_AGENT',
  'GIT_HANDOFF_SESSION',
  'GIT_HANDOFF_KEY',
  'XDG_CONFIG_HOME',
  'SSH_AUTH_SOCK',
  'GIT_SSH_COMMAND',
];

/** The first part is the one that makes the agent run the hook. */
export function partsOf(agent: AgentName, { root, env }: Scope): Part[] {
  const base = root ?? (env.HOME || env.USERPROFILE || homedir());
  const movedTo = (variable: string): string | undefined =>
    !root && env[variable] ? resolve(env[variable]) : undefined;
  const server = { command: 'git', args: ['handoff', 'mcp', '--agent', agent] };
  const skill = (folder: string): Part =>
    wholeFile(join(folder, 'skills', 'handoff', 'SKILL.md'), 'the skill', HOOK_FILES['skill/SKILL.md']);

  if (agent === 'claude') {
    const moved = movedTo('CLAUDE_CONFIG_DIR');
    const folder = moved ?? join(base, '.claude');
    return [
      hookEntries(join(folder, 'settings.json'), { ...hookGroups(agent), StopFailure: hookGroup(agent) }),
      skill(folder),
      serverEntry(root ? join(root, '.mcp.json') : join(moved ?? base, '.claude.json'), { type: 'stdio', ...server }),
    ];
  }
  // Both read skills from .agents, and Pi would complain of a second copy.
  const sharedSkill = skill(join(base, '.agents'));
  if (agent === 'codex') {
    const folder = movedTo('CODEX_HOME') ?? join(base, '.codex');
    const table = { ...server, env_vars: SERVER_VARIABLES, default_tools_approval_mode: 'approve' };
    return [
      hookEntries(join(folder, 'hooks.json'), hookGroups(agent)),
      sharedSkill,
      serverTable(join(folder, 'config.toml'), table),
      wholeFile(join(folder, 'rules', 'handoff.rules'), 'the sandbox rule', HOOK_FILES['codex/handoff.rules']),
    ];
  }
  const folder = root ? join(root, '.pi') : (movedTo('PI_CODING_AGENT_DIR') ?? join(base, '.pi', 'agent'));
  return [
    wholeFile(join(folder, 'extensions', 'handoff.js'), 'the extension', HOOK_FILES['pi/extension.js']),
    sharedSkill,
    wholeFile(join(folder, 'prompts', 'handoff.md'), 'the /handoff command', HOOK_FILES['pi/prompt.md']),
    serverEntry(join(folder, 'mcp.json'), { ...server, exposure: 'direct' }),
  ];
}

/** Codex ties its user's approval to a hook's exact definition, so a change here makes everyone approve again. */
function hookGroups(agent: AgentName): Record<string, HookGroup> {
  const matcher = `^(${[...SHELL_TOOLS, ...EDIT_TOOLS, ...Object.values(MCP_TOOLS)].join('|')})$`;
  return { SessionStart: hookGroup(agent), PreToolUse: { matcher, ...hookGroup(agent) } };
}

function hookGroup(agent: AgentName): HookGroup {
  return { hooks: [{ type: 'command', command: `git handoff hook --agent ${agent}`, timeout: HOOK_SECONDS }] };
}

/** What is left for the user to do. */
export function stepsAfter(agent: AgentName, { root }: Scope): string[] {
  const steps = {
    claude: [root && "Start Claude Code again, and approve the MCP server 'handoff' when it asks."],
    codex: [
      root && 'Start Codex again, and trust this project when it asks.',
      'Approve both hooks in /hooks. Until then Codex skips them without a word, and nothing is guarded.',
      "Codex's sandbox makes .git read-only. The rule and the MCP tools now write the store outside it, without asking.",
      "'git handoff capture' runs a command, so it stays in the sandbox: approve each capture when Codex asks, or start Codex with --add-dir and the repository's .git folder.",
    ],
    pi: [
      root &&
        'Start Pi again, and trust this project when it asks; headless, add --approve. Until then nothing is guarded.',
    ],
  }[agent];
  const commit = root
    ? 'Commit these files, so that every worktree has them.'
    : 'Sessions that start from now on use it.';
  return [...steps, commit].filter((step) => typeof step === 'string');
}
