// What several agents do alike, for their descriptors to share.
import type { AgentFile, Fields, HookFormat } from './descriptor.js';

/** Long enough to rebuild the cache of a large store. */
export const HOOK_SECONDS = 30;

/** Claude Code's format, which Codex shares and our extensions speak. */
export const COMMON_HOOK: HookFormat = {
  events: { start: 'SessionStart', tool: 'PreToolUse', failure: 'StopFailure' },
  prime: (additionalContext) => ({ hookSpecificOutput: { hookEventName: 'SessionStart', additionalContext } }),
  deny: (permissionDecisionReason) => ({
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason },
  }),
};

export const WATCHED_TOOLS =
  '^(Bash|PowerShell|Monitor|Edit|MultiEdit|Write|NotebookEdit|apply_patch|mcp__handoff__resume|mcp__handoff__claim)$';

export function hookGroup(agent: string): Fields {
  return { hooks: [{ type: 'command', command: `git handoff hook --agent ${agent}`, timeout: HOOK_SECONDS }] };
}

export function serverCommand(agent: string): { command: string; args: string[] } {
  return { command: 'git', args: ['handoff', 'mcp', '--agent', agent] };
}

/** Most agents read `.agents`, and some complain of a second copy. */
export function skillIn(folder = '.agents'): AgentFile {
  return { kind: 'copy', path: `${folder}/skills/handoff/SKILL.md`, what: 'the skill', source: 'skill/SKILL.md' };
}
