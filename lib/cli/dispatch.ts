import { type HandoffError, invalid } from '../errors.js';
import { commands } from '../generated/commands.js';
import { VERSION } from '../generated/version.js';
import { splitLeadingFlags } from '../model/command-line.js';
import { lines } from '../views/text.js';
import type { Outcome } from './command.js';
import { Invocation } from './invocation.js';
import { commandFor } from './manual/catalog.js';
import type { Output } from './output.js';
import { parseArguments } from './parse.js';

const HELP_FLAGS = ['-h', '--help'];

/** Finds the command that the arguments name, and runs it. Only that command's code is loaded. */
export async function dispatch(args: string[], output: Output): Promise<Outcome> {
  const { leading, rest } = splitLeadingFlags(args);
  const [first = 'help'] = rest;
  if (['version', '--version', '-v'].includes(first))
    return { data: { version: VERSION }, text: `git-handoff ${VERSION}` };
  const asksForHelp = first === 'help' || HELP_FLAGS.includes(first);
  const words = asksForHelp ? rest.slice(1) : rest;
  const command = await commandFor(commands, words);
  if (!command) return helpWithoutCommand(words, asksForHelp, output.columns);

  const input = asksForHelp
    ? undefined
    : await parseArguments(command, [...leading, ...words.slice(command.name.split(' ').length)]);
  if (!input || input.flags.help)
    return helpOutcome((await import('./manual/help.js')).commandHelp(command, output.columns));
  output.json = input.flags.json === true;
  output.identity = input.flags;
  const invocation = new Invocation(output, command.name, input.flags, commands);
  return withDirections(await command.run(input, invocation), invocation);
}

/** Ends the text with what is left to do. An agent under `run` has nothing to do but its task. */
function withDirections(outcome: Outcome, { isUnderRun, hasUnsharedWrite }: Invocation): Outcome {
  const { data, text, next } = outcome;
  if (isUnderRun || typeof text !== 'string' || text === '') return outcome;
  const unshared =
    hasUnsharedWrite &&
    ('receipt' in data || 'proposal' in data) &&
    "Other clones will see this after 'git handoff sync'.";
  return { ...outcome, text: lines(text, unshared, next && `Next: ${next}`) };
}

async function helpWithoutCommand(words: string[], asksForHelp: boolean, columns: number): Promise<Outcome> {
  const [first, second] = words.filter((word) => !['--json', '--all', '-a', ...HELP_FLAGS].includes(word));
  const family = [...commands.keys()]
    .filter((name) => name.startsWith(`${first} `))
    .map((name) => name.slice(`${first} `.length));
  if (first !== undefined && family.length === 0) {
    throw await unknownCommand('', first, [...new Set([...commands.keys()].map((name) => name.replace(/ .*/, '')))]);
  }
  if (second !== undefined) throw await unknownCommand(`${first} `, second, family);
  if (!asksForHelp && !words.some((word) => HELP_FLAGS.includes(word))) {
    throw invalid('usage', `'${first}' needs one of: ${family.join(', ')}`, {
      hint: `run 'git handoff help ${first}'`,
    });
  }
  const { everydayHelp, overview } = await import('./manual/help.js');
  const isShort = first === undefined && !words.some((word) => word === '--all' || word === '-a');
  return helpOutcome(isShort ? everydayHelp() : overview(commands, columns, first));
}

async function unknownCommand(family: string, typed: string, known: string[]): Promise<HandoffError> {
  const similar = (await import('./manual/suggest.js'))
    .similarTo(typed, known)
    .map((word) => `'git handoff ${family}${word}'`);
  return invalid('usage', `'${family}${typed}' is not a git handoff command`, {
    hint:
      similar.length > 0
        ? `did you mean ${similar.join(' or ')}?`
        : `run 'git handoff help ${family.trim() || '--all'}'`,
  });
}

async function helpOutcome(pending: string | Promise<string>): Promise<Outcome> {
  const help = await pending;
  return { data: { help }, text: help };
}
