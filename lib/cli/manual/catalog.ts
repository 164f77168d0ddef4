// What the help, the man page, the command reference and completion all say, taken from the command files.
import { type Command, type CommandTable, type Flags, GROUPS } from '../command.js';

export interface NamedCommand extends Command {
  name: string;
}

export const TAGLINE = 'Give coding agents a goal, and find the tested work on main.';

/** The ten commands of a night, in the order in which they are used. */
export const NIGHT: Record<string, Record<string, string>> = {
  'In the evening': {
    init: 'Set this repository up',
    plan: 'Have an agent turn a goal into tasks, for you to accept',
    run: 'Have agents do the tasks, and land what passes',
  },
  'While it runs': {
    status: 'Who is working, and what needs you',
    tail: 'What an agent is saying and doing',
    note: 'Correct an agent as it works',
    stop: 'End an agent, and keep its work',
  },
  'In the morning': {
    summary: 'What landed, what needs you, and what it cost',
    review: 'Read a change or a plan, and approve it or send it back',
    answer: "Answer an agent's question",
  },
};

/** Further commands that people type, by what they are for. */
export const ALSO: Record<string, string[]> = {
  'Keep tasks': ['add', 'import', 'edit', 'list', 'show', 'log', 'board'],
  'Work by hand': ['claim', 'submit', 'land', 'yield', 'resume'],
  'Share and mend': ['sync', 'trust', 'setup', 'doctor'],
};

export const MAIN_JOB = [
  'git handoff init',
  'git handoff plan "Add a cart to the shop"',
  'git handoff run --max-cost 20',
  'git handoff summary --since 12h',
  'git handoff review cart --approve',
];

export const EXIT_STATUSES: [status: string, meaning: string][] = [
  ['0', 'Done.'],
  ['1', 'Ran fully and found something: an overlap, a failed check, a captured command that failed.'],
  ['2', 'Invalid input. Nothing was written.'],
  ['3', 'Refused, not found, or goal unmet; a partial scan.'],
  ['7', 'Unknown or unavailable. The reply names the operation to reconcile.'],
  ['70', 'A bug.'],
];

export const VARIABLES: [name: string, meaning: string][] = [
  [
    'GIT_HANDOFF_AGENT',
    "The agent name, where --as is not given. Otherwise it is the coding agent that is running, or git's user name.",
  ],
  ['GIT_HANDOFF_SESSION', "The session id, where --session is not given. Otherwise it is the running coding agent's."],
  [
    'GIT_HANDOFF_KEY',
    'The file of the signing key. Otherwise it is git-handoff/key under XDG_CONFIG_HOME, or ~/.config.',
  ],
  ['NO_COLOR', 'Turns colour off. Colour is only ever used on a terminal.'],
];

/** Within a group these come first, in the order in which they are used. The rest follow by name. */
const FIRST = [
  'init',
  'status',
  'verify',
  'doctor',
  'plan',
  'add',
  'edit',
  'note',
  'show',
  'list',
  'ready',
  'log',
  'claim',
  'renew',
  'release',
  'block',
  'done',
  'capture',
  'cat',
  'scan',
  'yield',
  'inbox',
  'inspect',
  'resume',
  'recover',
  'submit',
  'review',
  'land',
  'answer',
  'run',
  'stop',
  'tail',
  'watch',
  'move',
  'delegate',
  'sync',
  'whoami',
  'trust list',
  'board',
  'setup',
  'prime',
  'hook',
  'mcp',
  'relay init',
  'relay status',
  'relay preview',
  'relay next',
  'relay reply',
  'relay export',
  'relay import',
];

/** What stands for a flag's value, by the end of 'COMMAND --FLAG'. */
const PLACEHOLDERS: Record<string, RegExp> = {
  FILE: /-file$|--(context|html|input|output|spec)$/,
  AGENT: /(--(as|to|agent|reviewer)|^recover --from)$/,
  DURATION: /--(ttl|timeout|silence|wait|reports-older-than)$/,
  N: /--(generation|attempts|max-tasks|limit|priority|port|expect-revision)$/,
  ID: /(--(id|after|parent|found-during|task|operation|session)|(?<!^review )--expect)$/,
  NAME: /(--(name|remote|branch|label|escalate|principal)|^import --from)$/,
  PATH: /--(repo|path)$/,
  BYTES: /--budget$/,
  COMMAND: /--(require|exec)$/,
  REV: /(--base|^review --expect)$/,
  SOURCE: /^sync --from$/,
  DATE: /--defer-until$/,
  RESULT: /--require-scan$/,
  EVENT: /--event$/,
  SEQUENCE: /^watch --since$/,
  USD: /--max-(task-)?cost$/,
  WHEN: /^(summary|log) --since$/,
  URL: /--url$/,
};

export function placeholderOf(command: string, flag: string): string {
  return Object.keys(PLACEHOLDERS).find((each) => PLACEHOLDERS[each]?.test(`${command} --${flag}`)) ?? 'TEXT';
}

async function loadCommand(commands: CommandTable, name: string): Promise<NamedCommand | undefined> {
  const module = await commands.get(name)?.();
  return module && { name, ...module.default };
}

/** The command that the first one or two of `words` name. */
export async function commandFor(commands: CommandTable, words: string[]): Promise<NamedCommand | undefined> {
  return (await loadCommand(commands, words.slice(0, 2).join(' '))) ?? loadCommand(commands, words[0] ?? '');
}

/** The commands that users type, by group. */
export async function groupedCommands(commands: CommandTable): Promise<{ group: string; commands: NamedCommand[] }[]> {
  const all = (await Promise.all([...commands.keys()].map((name) => loadCommand(commands, name)))) as NamedCommand[];
  const rank = ({ name }: NamedCommand): number => (FIRST.includes(name) ? FIRST.indexOf(name) : FIRST.length);
  all.sort((one, other) => rank(one) - rank(other));
  return GROUPS.map((group) => ({ group, commands: all.filter((command) => command.group === group) }));
}

export function synopsis({ name, operands = [], flags = {}, trailing }: NamedCommand): string {
  const hasFlags = Object.keys(flags).length > 0;
  return [
    'git handoff',
    name,
    ...operands,
    ...(hasFlags ? ['[FLAGS]'] : []),
    ...(trailing ? ['--', trailing] : []),
  ].join(' ');
}

/** Each flag as it is typed, such as `--ttl DURATION`, with what it does. */
export function flagRows(flags: Flags = {}, command = ''): [usage: string, meaning: string][] {
  return Object.entries(flags).map(([name, { type, describe = '', nargs }]) => {
    if (type === 'boolean') return [`--${name}`, describe];
    const placeholder = placeholderOf(command, name);
    return [`--${name} ${nargs ? placeholder : `[${placeholder}]`}`, describe];
  });
}
