import { commands } from '../generated/commands.js';
import { VERSION } from '../generated/version.js';
import type { Outcome } from './command.js';
import { Invocation } from './invocation.js';
import type { Output } from './output.js';
import { parseArguments } from './parse.js';

/** Finds the command that the arguments name, and runs it. Only that command's code is loaded. */
export async function dispatch(args: string[], output: Output): Promise<Outcome> {
  const { leading, rest } = splitLeadingFlags(args);
  if (rest[0] === '--version' || rest[0] === 'version')
    return { data: { version: VERSION }, text: `git-handoff ${VERSION}` };
  const asksForHelp = rest.length === 0 || ['help', '-h', '--help'].includes(rest[0] as string);
  const words = asksForHelp ? rest.slice(1) : rest;
  const name = [words.slice(0, 2).join(' '), words[0] ?? ''].find((each) => commands.has(each));
  if (name === undefined) return helpWithoutCommand(words, asksForHelp);

  const { default: command } = await (commands.get(name) as NonNullable<ReturnType<typeof commands.get>>)();
  const input = asksForHelp
    ? undefined
    : parseArguments(name, command, [...leading, ...words.slice(name.split(' ').length)]);
  if (!input || input.flags.help) return helpOutcome((await import('./help.js')).commandHelp(name, command));
  output.json = input.flags.json === true;
  return command.run(input, new Invocation(output, input.flags));
}

/** The flags that every command takes may also come before its name. */
function splitLeadingFlags(args: string[]): { leading: string[]; rest: string[] } {
  let index = 0;
  while (/^--(json|as|session)(=|$)/.test(args[index] ?? ''))
    index += /^--(as|session)$/.test(args[index] as string) ? 2 : 1;
  return { leading: args.slice(0, index), rest: args.slice(index) };
}

async function helpWithoutCommand(words: string[], asksForHelp: boolean): Promise<Outcome> {
  const { overview, unknownCommand } = await import('./help.js');
  const [first, second] = words.filter((word) => !['--json', '-h', '--help'].includes(word));
  const isFamily = [...commands.keys()].some((name) => name.startsWith(`${first} `));
  if (first === undefined ? asksForHelp : isFamily && second === undefined) return helpOutcome(overview(first));
  throw unknownCommand(words.slice(0, isFamily ? 2 : 1));
}

async function helpOutcome(pending: Promise<string>): Promise<Outcome> {
  const help = await pending;
  return { data: { help }, text: help };
}
