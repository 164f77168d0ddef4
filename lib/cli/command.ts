import type { InferredOptionTypes, Options } from 'yargs';
import type { Invocation } from './invocation.js';

export const GROUPS = [
  'Store',
  'Tasks',
  'Ownership',
  'Evidence',
  'Handoff',
  'Landing',
  'Worktrees',
  'Sharing',
  'Review',
  'Agents',
  'Relay',
] as const;

/** What a command gives back. One place prints it, as text or as JSON. */
export interface Outcome {
  /** The `data` of the JSON reply. */
  data: object;
  /** For people. Control characters are spelled out before it is printed; bytes are printed as they are. */
  text: string | Uint8Array;
  /** The command that a person would run next. It ends the text. */
  next?: string;
  /** 1 when the command ran fully and found something. A scan also uses 3 and 7. */
  exit?: 0 | 1 | 3 | 7;
}

export type Flags = Record<string, Options>;

/** A command's flags, help and behaviour. Its file's path under commands/ is its name. */
export interface Command<Declared extends Flags = Flags> {
  /** Null keeps a command that only hooks call out of the help. */
  group: (typeof GROUPS)[number] | null;
  summary: string;
  description?: string;
  /** Positional arguments as the help shows them: 'TITLE' is required, '[ID]' optional, and 'PATH...' repeats. */
  operands?: string[];
  /** What follows `--`, for a command that takes another command. Empty keeps it out of the help. Without it, `--` only ends the flags. */
  trailing?: string;
  flags?: Declared;
  reads: string;
  writes: string;
  /** Whole command lines. */
  examples: string[];
  run(input: Input<Declared>, invocation: Invocation): Promise<Outcome>;
}

export type CommandTable = Map<string, () => Promise<{ default: Command }>>;

export interface Input<Declared extends Flags> {
  /** By their names on the command line. */
  flags: InferredOptionTypes<Declared>;
  operands: string[];
  trailing: string[];
}

export function defineCommand<const Declared extends Flags>(command: Command<Declared>): Command {
  return command as unknown as Command;
}
