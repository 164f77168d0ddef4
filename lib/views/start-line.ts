import { PROMPT_COMMANDS } from '../generated/prompt-commands.js';
import { shellLine } from '../model/command-line.js';

/** The line that starts the receiver of a handoff: a coding agent with its first prompt, or else the resume itself. */
export function startLine(task: string, to: string | null, flags: string[] = []): string {
  const resume = shellLine(['git', 'handoff', 'resume', task, ...(to ? ['--as', to] : []), ...flags]);
  const program = to && PROMPT_COMMANDS.get(to);
  return program ? `${shellLine(program)} "Run '${resume}' and carry on from its brief."` : resume;
}
