import { shellLine } from '../model/command-line.js';

const CODING_AGENTS = new Set(['claude', 'codex', 'pi']);

/** The line that starts the receiver of a handoff: a coding agent with its first prompt, or else the resume itself. */
export function startLine(task: string, to: string | null, flags: string[] = []): string {
  const resume = shellLine(['git', 'handoff', 'resume', task, ...(to ? ['--as', to] : []), ...flags]);
  return to && CODING_AGENTS.has(to) ? `${to} "Run '${resume}' and carry on from its brief."` : resume;
}
