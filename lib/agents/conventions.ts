// What several agents do alike, for their descriptors to share.
import type { AgentFile, Fields, HookFormat, Tools } from './descriptor.js';

/** A hook's time limit. It is long enough to rebuild the cache of a large store. */
export const HOOK_SECONDS = 30;

/** Claude Code's format, which Codex shares and our extensions speak. */
export const COMMON_HOOK: HookFormat = {
  events: { start: 'SessionStart', tool: 'PreToolUse', failure: 'StopFailure' },
  prime: (additionalContext) => ({ hookSpecificOutput: { hookEventName: 'SessionStart', additionalContext } }),
  deny: (permissionDecisionReason) => ({
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason },
  }),
};

/** The names that several agents use, in either case, and that the guard therefore knows from any of them. */
export const COMMON_TOOLS: Tools = {
  shell: ['Bash', 'PowerShell', 'Monitor'],
  edit: ['Edit', 'MultiEdit', 'Write', 'NotebookEdit', 'apply_patch'],
  harmless: ['Read', 'Glob', 'Grep', 'LS', 'WebFetch', 'WebSearch', 'Skill', 'TodoWrite', 'AskUserQuestion'],
  pathFields: ['file_path', 'notebook_path', 'path'],
  mcpPrefixes: ['mcp__handoff__'],
};

/**
 * Hooks are committed, so this must be silent and succeed where git-handoff is not installed: Copilot denies a call
 * whose hook fails. It is valid both in a POSIX shell and in PowerShell, where the unset variable discards the output.
 */
export function hookCommand(agent: string): string {
  return `git handoff hook --agent ${agent} 2>\${null-/dev/null}; exit 0`;
}

/** A hook entry for every tool. It has no matcher, so that the guard also sees tools that it does not know. */
export function hookGroup(command: string, timeout: number = HOOK_SECONDS): Fields {
  return { hooks: [{ type: 'command', command, timeout }] };
}

export function serverCommand(agent: string): { command: string; args: string[] } {
  return { command: 'git', args: ['handoff', 'mcp', '--agent', agent] };
}

/** The skill's file. Most agents read `.agents`, and some complain if they find a second copy elsewhere. */
export function skillIn(folder = '.agents'): AgentFile {
  return { kind: 'copy', path: `${folder}/skills/handoff/SKILL.md`, what: 'the skill', source: 'skill/SKILL.md' };
}
