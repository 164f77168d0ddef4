// What counts as evidence, and what `done` needs of it.
import { posix } from 'node:path';
import { refused } from '../../errors.js';
import type { CommandLine, CommandRun } from '../../generated/types.js';
import { shellLine } from '../command-line.js';
import type { EntryOf, Observation, Task } from '../state.js';
import { assertHolder } from './claims.js';

export function observe(task: Task, entry: EntryOf<'capture' | 'scan'>): void {
  const { claim } = entry.preconditions;
  // A run that outlived its claim is kept in the history, and counts for nothing. So does an attached file.
  if (!claim) return;
  assertHolder(task, entry, claim);
  const observation = entry.body;
  if (observation.kind === 'file') return;
  const others = task.observations.filter((earlier) => subjectOf(earlier.observation) !== subjectOf(observation));
  task.observations = [...others, { envelope: entry.id, observation }];
}

/** An observation whose report need not be stored yet. */
type Outcome = Observation | Omit<CommandRun, 'report'>;

export function passed(observation: Outcome): boolean {
  if (observation.kind === 'scan') return observation.coverage === 'complete';
  return (
    observation.kind === 'command' && observation.exitStatus === 0 && !observation.signal && !observation.interruption
  );
}

export function sameCommand(one: CommandLine, other: CommandLine): boolean {
  return commandKey(one) === commandKey(other);
}

export interface UnmetRequirement {
  requirement: string;
  why: 'not-run' | 'failed' | 'changed-during-run' | 'stale' | 'unknown-content' | 'wrong-conclusion';
  /** The command that would meet it, ready for the holder to run. */
  command: string;
  /** The latest run, if there was one. */
  envelope?: string;
}

const EXPLANATIONS: Record<UnmetRequirement['why'], string> = {
  'not-run': 'has not been captured under this claim',
  failed: 'did not pass in its latest run',
  'changed-during-run': 'changed the working files, or they changed while it ran',
  stale: 'last ran on other content: the working files have changed since',
  'unknown-content': 'cannot be tied to the working files, as their content could not be read',
  'wrong-conclusion': 'reached another conclusion in its latest run',
};

/**
 * The envelopes on which a task may be finished while the working files have this content. Throws if any is lacking,
 * with commands to run in the caller's `folder`.
 */
export function evidenceFor(task: Task, content: string | null, folder = '.', verb = 'finish'): string[] {
  const worker = { task: task.name, agent: task.claim?.holder.agent, folder };
  const { commands, scan } = task.definition;
  const evidence: string[] = [];
  const unmet: UnmetRequirement[] = [];
  const need = (key: string, requirement: string, command: string): void => {
    const latest = task.observations.find(({ observation }) => subjectOf(observation) === key);
    const why = latest ? shortfall(latest.observation, content, scan) : 'not-run';
    if (why) unmet.push({ requirement, why, command, envelope: latest?.envelope });
    else if (latest) evidence.push(latest.envelope);
  };
  for (const command of commands)
    need(commandKey(command), `'${shellLine(command.words)}'`, captureLine(worker, command));
  if (scan) need('scan', `a complete scan that finds ${scan === 'clear' ? 'no' : 'an'} overlap`, scanLine(worker));
  if (commands.length === 0 && !scan) {
    const latest = task.observations.at(-1);
    if (latest) evidence.push(latest.envelope);
    else if (task.mustObserve) {
      const command = captureLine(worker);
      unmet.push({ requirement: 'a check of your own, needed after a resume,', why: 'not-run', command });
    }
  }
  if (unmet.length === 0) return evidence;
  const reasons = unmet.map(({ requirement, why }) => `${requirement} ${EXPLANATIONS[why]}`);
  throw refused('evidence-missing', `cannot ${verb} '${task.name}': ${reasons.join('; ')}`, {
    data: { task: task.name, unmet },
    hint: unmet.map(({ command }) => `run: ${command}`).join('\n'),
  });
}

/** Why an observation does not vouch for this content, or undefined if it does. */
export function shortfall(
  observation: Outcome,
  content: string | null,
  conclusion: Task['definition']['scan'] = null,
): UnmetRequirement['why'] | undefined {
  if (observation.kind === 'file' || !passed(observation)) return 'failed';
  if (observation.kind === 'scan' && conclusion && observation.conclusion !== conclusion) return 'wrong-conclusion';
  const { before, after } = observation;
  if (content === null || before.content === null || after.content === null) return 'unknown-content';
  if (before.content !== after.content) return 'changed-during-run';
  return after.content === content ? undefined : 'stale';
}

/** Who is told to run a command, and the folder that they stand in. */
export interface Worker {
  task: string;
  agent?: string | null;
  folder?: string;
}

/** The line that captures a required command, or else any command. */
export function captureLine({ task, agent, folder = '.' }: Worker, command?: CommandLine): string {
  const way = command ? posix.relative(`/${folder}`, `/${command.folder}`) : '';
  const git = way === '' ? 'git' : `git -C ${shellLine([way])}`;
  return `${git} handoff capture ${task}${asFlag(agent)} -- ${command ? shellLine(command.words) : 'COMMAND'}`;
}

export function scanLine({ task, agent }: Worker): string {
  return `git handoff scan --task ${task}${asFlag(agent)}`;
}

/** The `--as` flag for a suggested command, so that it works where the default name is another. */
export function asFlag(agent: string | null | undefined): string {
  return agent ? ` --as ${shellLine([agent])}` : '';
}

function subjectOf(observation: Observation): string {
  return observation.kind === 'command' ? commandKey(observation.command) : observation.kind;
}

function commandKey({ folder, words }: CommandLine): string {
  return JSON.stringify([folder, words]);
}
