// What an unattended agent may run without asking. `capture` runs any command, so it is allowed only in whole lines.
import type { Assignment } from '../../actions/worktrees/start.js';
import { shellLine } from '../../model/command-line.js';
import { asFlag } from '../../model/rules/evidence.js';
import { findAgent } from '../registry.js';
import { WORKER_VERBS } from '../verbs.js';
import type { Allowance, Runner } from './runner.js';

const READING_VERBS = 'cat help inbox inspect list log prime ready scan show status whoami'.split(' ');

/** With these, a worker could lower its own gate, answer its own question, or take up another's work. */
const FOR_A_PERSON = ['close', 'edit', 'recover', 'redirect', 'reopen'];

/** Agents read these as wildcards or separators in a rule. Such a command still runs through `capture --required`. */
const RULE_SYNTAX = /[*?(),\\\n]/;

const REQUIRED = ['--required', '--required --quiet', '--quiet --required'];

export function allowanceFor({ name, kind, allow }: Runner, assignment?: Assignment): Allowance {
  const { names, required } = assignment ?? { names: [], required: [] };
  const verbs = [...READING_VERBS, ...WORKER_VERBS].filter((verb) => !FOR_A_PERSON.includes(verb));
  const commands = required.map(shellLine).filter((line) => !RULE_SYNTAX.test(line));
  const captures = ['', ...names.map((task) => ` ${task}`)].flatMap((task) =>
    ['', asFlag(name)].flatMap((as) => [
      ...REQUIRED.flatMap((flags) => [`${task}${as} ${flags}`, `${task} ${flags}${as}`]),
      ...commands.flatMap((line) => [`${task}${as} -- ${line}`, `${task}${as} --quiet -- ${line}`]),
    ]),
  );
  const agent = findAgent(kind);
  const forTask = (assignment && agent?.workerCommands) ?? [];
  return {
    prefixes: [...verbs.map((verb) => `git handoff ${verb}`), ...forTask, ...allow],
    lines: [...new Set([...commands, ...captures.map((rest) => `git handoff capture${rest}`)])],
    mcpPrefixes: agent?.tools.mcpPrefixes ?? [],
  };
}
