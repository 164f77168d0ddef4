// What a denied agent reads. Each text says why, and gives the exact way out.
import { lines, oneLine } from '../../views/text.js';
import type { Objection } from './verdict.js';

const WHAT_PASSES =
  "Reading still works here, as with 'git diff', and so does a single plain 'git handoff' command. Redirect nothing.";

export function denialText({ reason, task }: Objection, root: string, agent: string | null): string {
  const { name, handoff, claim } = task;
  const place = `the worktree ${oneLine(root)}`;
  const holder = claim ? `a session of ${label(claim.holder.agent)}` : 'another worker';
  const takeOver = claim
    ? `git handoff claim ${name} --takeover --reason "The user asked for it"`
    : `git handoff inspect ${name}`;

  if (reason === 'resumed') {
    return lines(
      `git-handoff: ${place} was handed off, and ${holder} has resumed '${name}'. Only that session may change it.`,
      'Stop, and tell the user. Only if the user says so:',
      `  to take the task over: ${takeOver}`,
      `  to lift the guard and leave the claim: git handoff close ${name}`,
      WHAT_PASSES,
    );
  }
  if (reason === 'displaced') {
    return lines(
      `git-handoff: your claim on '${name}' in ${place} was displaced, and the task now belongs to ${holder}.`,
      `Stop work on it, and tell the user. To see what happened: git handoff log ${name}`,
      '  to go on here with another task: git handoff claim --ready, or git handoff add TITLE --claim',
      `  only if the user wants it taken back: ${takeOver}`,
      WHAT_PASSES,
    );
  }
  const to = handoff?.to ?? null;
  const resume = `git handoff resume ${name}${handoff?.origin === 'recover' ? ' --acknowledge-degraded' : ''}`;
  return lines(
    `git-handoff: ${place} is handed off: '${name}' waits for ${to ? label(to) : 'the next worker'}. No agent may change it until then.`,
    to === null || to === (agent ?? to)
      ? `If you handed it over, stop and tell the user. If you are to carry on, run: ${resume}`
      : `Stop, and tell the user. The receiver takes it up with: ${resume}`,
    `Only if the user wants the handoff withdrawn: git handoff close ${name}`,
    WHAT_PASSES,
  );
}

export function unreadableText(root: string, problem: string, mark: string): string {
  return lines(
    `git-handoff: the worktree ${oneLine(root)} was handed off, and who holds it now cannot be read: ${oneLine(problem, 300)}`,
    'Run: git handoff doctor --fix',
    `If that does not mend it, the user can lift the guard by deleting ${oneLine(mark)}`,
    WHAT_PASSES,
  );
}

function label(agent: string): string {
  return JSON.stringify(oneLine(agent, 60));
}
