// Runs a scenario's command in a process group of its own, with or without a fault.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { commandFor } from '../../../lib/cli/manual/catalog.js';
import { commands } from '../../../lib/generated/commands.js';
import { eventually, isAlive } from '../../support/processes.js';
import { PROGRAM } from '../../support/sandbox.js';

export const OPERATION = 'the-operation';
const INJECT = fileURLToPath(new URL('inject.cjs', import.meta.url));

export function commandOf(scenario) {
  return commandFor(commands, scenario.run.split(' '));
}

/** `through` is a command that runs the program, and `started` is given its process. */
export async function attempt(world, scenario, { fault = {}, through = [], started = undefined } = {}) {
  const { trace } = world;
  writeFileSync(trace, '');
  const env = { ...world.repo.env, CRASH_TRACE: trace, CRASH_FAULT: JSON.stringify(fault) };
  const [program, ...args] = [...through, process.execPath, '--require', INJECT, PROGRAM];
  const input = scenario.input?.(world);
  const running = world.repo.exec(program, [...args, ...(await wordsOf(world, scenario))], {
    env,
    input,
    detached: true,
  });
  started?.(running.child);
  const answered = await scenario.talk?.(running, world);
  const { status, signal, stdout, stderr } = await running;
  const events = readFileSync(trace, 'utf8').split('\n').slice(0, -1).map(parse);
  // What the program starts outside its process group outlives a kill, and must be over before anyone looks.
  const survivors = signal ? events.flatMap(({ group }) => group ?? []) : [];
  for (const pid of survivors.filter(exists)) await eventually(() => isAlive(pid)).toBe(false);
  const error = /^\{"ok":false/.test(stdout) ? parse(stdout).error : undefined;
  const acknowledged = status === 0 && answered !== false;
  return { status, signal, error, acknowledged, output: stdout + stderr, steps: events.filter(({ step }) => step) };
}

/** A word such as $key stands for a value that the scenario's `arrange` returned. */
async function wordsOf({ values }, scenario) {
  const { name, flags = {} } = await commandOf(scenario);
  const rest = scenario.run.slice(name.length).split(' ').slice(1);
  return [
    '--json',
    ...name.split(' '),
    ...('operation' in flags ? ['--operation', OPERATION] : []),
    ...rest.map((word) => word.replace(/\$(\w+)/, (_, key) => values[key])),
  ];
}

function parse(line) {
  return JSON.parse(line);
}

function exists(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
