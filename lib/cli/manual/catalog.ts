// What the help, the man page, the command reference and completion all say, taken from the command files.
import { type Command, type CommandTable, type Flags, GROUPS } from '../command.js';

export interface NamedCommand extends Command {
  name: string;
}

export const TAGLINE = 'Tasks, handoffs and a merge queue for coding agents, kept in git refs.';

/** What a newcomer needs, in the order of the work. The views say which question each answers. */
export const EVERYDAY: Record<string, Record<string, string>> = {
  Plan: {
    init: 'Create a store, or join the one at a remote',
    plan: 'Have an agent turn a goal into tasks',
    add: 'Create a task',
    import: 'Bring in a whole plan',
  },
  'Have agents do it': {
    run: 'Work through the queue, and land what passes',
    answer: "Answer an agent's question",
    review: 'Read a submission, and approve it or send it back',
  },
  'Or do a task yourself': {
    claim: 'Take a task, and read its brief',
    capture: 'Run a check, and keep its output as evidence',
    submit: 'Offer your commit for landing',
    land: 'Test the queue on top of main, and move main',
    yield: 'Hand unfinished work to the next worker',
    resume: 'Take up a handoff',
  },
  Look: {
    status: 'What needs me, and who is working?',
    ready: 'What can start now?',
    list: 'Which tasks are there, and what does each wait for?',
    show: 'What is known about one task?',
    tail: 'What is its agent saying and doing?',
    log: 'What happened, and when?',
    board: 'How does the whole plan stand? --serve shows it live',
  },
};

export const MAIN_JOB = [
  'git handoff init',
  'git handoff add "Fix the login redirect" --id login --require "npm test"',
  'git handoff claim login --as claude',
  'git handoff capture login --as claude -- npm test',
  'git handoff yield login --as claude --to codex --next "Handle empty returnTo"',
  'git handoff resume login --as codex',
  'git handoff capture login --as codex -- npm test',
  'git handoff done login --as codex',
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
