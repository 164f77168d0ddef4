import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readPlainCommand } from '../../lib/agents/guard/plain-command.js';
import { dispatch } from '../../lib/cli/dispatch.js';
import { duration } from '../../lib/cli/flags.js';
import { shellLine, splitWords } from '../../lib/model/command-line.js';
import { outcomeOf, runs, textOf } from '../support/fuzz.js';
import { sandbox } from '../support/sandbox.js';

const SHELLS = ['sh', 'bash'];
const SYNTAX = [...' \t\n\r\'"\\$`;&|<>(){}*?[]#~!=,^é\u00a0\u2019', '$(b)', '$a', 'a', 'b'];

/**
 * What a real shell makes of each line: the words of every call to `git`, and anything else that it prints. It runs in an
 * empty folder with no program on its PATH, and one process takes all the lines.
 */
function callsIn(shell, lines) {
  const { path } = sandbox().folder('empty');
  const script = `PATH=/nowhere; git() { printf '%s\\0' git "$@"; printf '\\1'; }; for line; do eval "$line" 2>&1; printf '\\2'; done`;
  const options = { cwd: path, env: { PATH: process.env.PATH, HOME: '~', LANG: 'C.UTF-8' }, maxBuffer: 1 << 30 };
  const output = execFileSync(shell, ['-c', script, shell, ...lines], options).toString();
  expect(readdirSync(path), 'files that the lines made').toEqual([]);
  return output.split('\x02').map((calls) =>
    calls
      .split('\0\x01')
      .slice(0, -1)
      .map((call) => call.split('\0'))
      .concat(calls.split('\x01').at(-1) || []),
  );
}

/** Quoted and bare pieces, so that many lines are well-formed. */
const wordOf = (pieces, bare) =>
  fc
    .array(
      fc.oneof(
        textOf(bare, 2),
        textOf(pieces, 4).map((text) => `'${text}'`),
        textOf(pieces, 3).map((text) => `"${text}"`),
      ),
      { minLength: 1, maxLength: 3 },
    )
    .map((parts) => parts.join(''));

test.each(SHELLS)('what the guard lets through is, to %s, one call with the words that the guard saw', (shell) => {
  const word = wordOf([...SYNTAX, '\\a', '\\\\'], [...SYNTAX, ...'abcdefgh./-']);
  const lines = fc
    .sample(fc.tuple(word, word), runs(4000))
    .map(([folder, agent]) => `git -C x${folder} handoff status --as x${agent} --json`);
  const passed = lines.filter(readPlainCommand);
  expect(passed.length).toBeGreaterThan(200);
  const calls = callsIn(shell, passed);
  for (const [index, line] of passed.entries()) {
    const { folder, agent } = readPlainCommand(line);
    expect(
      calls[index].map((words) => words.slice(0, 7)),
      line,
    ).toEqual([['git', '-C', folder, 'handoff', 'status', '--as', agent]]);
  }
});

test('the guard lets no command through that the program takes for another', async () => {
  const args = fc.array(fc.constantFrom('--as', '--session', '--json', '--as=a', '--offline', 'status', 'move'), {
    maxLength: 5,
  });
  const property = fc.asyncProperty(args, async (words) => {
    const plain = readPlainCommand(`git handoff ${words.join(' ')}`);
    if (!plain) return;
    // Asking for help names the command, and runs nothing. A flag may take the first -h for its value.
    const { value } = await outcomeOf(() => dispatch([...words, '-h', '-h'], { columns: 100 }));
    const verb = /^usage: git handoff (status|move)/im.exec(value?.text ?? '')?.[1];
    if (verb) expect(plain.verb).toBe(verb);
    else expect(plain.verb).toBe('help');
  });
  await fc.assert(property, runs(300));
});

test.each(SHELLS)('a line that we print gives %s, and us, the same words back', (shell) => {
  const commands = fc.sample(fc.array(textOf(SYNTAX), { maxLength: 3 }), runs(300)).map((words) => ['git', ...words]);
  const calls = callsIn(shell, commands.map(shellLine));
  for (const [index, words] of commands.entries()) {
    expect(calls[index]).toEqual([words]);
    expect(splitWords(shellLine(words), 'it')).toEqual(words);
  }
});

test('a required command is split as a shell splits it, or is refused', async () => {
  // Without what a shell would expand, which stays as it was typed.
  const pieces = [...' \t\'"aé;|', '\\\\', '\\"', "\\'", '\\ ', '\\a', '\\\n', '\\$', '\\`'];
  const lines = fc
    .sample(fc.array(wordOf(pieces, pieces), { maxLength: 3 }), runs(1000))
    .map((words) => `git ${words.join(' ')}`);
  const outcomes = await Promise.all(lines.map((line) => outcomeOf(() => splitWords(line, 'it'))));
  const accepted = lines.filter((_, index) => outcomes[index].value);
  expect(accepted.length).toBeGreaterThan(200);
  const calls = callsIn('sh', accepted);
  for (const [index, line] of accepted.entries())
    expect([splitWords(line, 'it')], JSON.stringify(line)).toEqual(calls[index]);
});

const parseDuration = duration('').coerce;

test('a duration is the sum of its parts', () => {
  const units = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
  const parts = fc.array(fc.tuple(fc.nat(4000), fc.constantFrom(...Object.keys(units))), { minLength: 1 });
  const property = fc.property(parts, (quarters) => {
    const text = quarters.map(([count, unit]) => `${count / 4}${unit}`).join('');
    expect(parseDuration(text)).toBe(
      Math.round(quarters.reduce((sum, [count, unit]) => sum + (count / 4) * units[unit], 0)),
    );
  });
  fc.assert(property, runs(200));
});

test('any other text is no duration, or a whole number of milliseconds', () => {
  const property = fc.property(textOf([...'019.smhd-e ', '9'.repeat(400)], 4), (text) => {
    let ms;
    try {
      ms = parseDuration(text);
    } catch (error) {
      return void expect(error.message).toMatch(/^must be a duration/);
    }
    expect([text, Number.isSafeInteger(ms) && ms >= 0]).toEqual([expect.stringMatching(/^\d[\d.smhd]*$/), true]);
  });
  fc.assert(property, runs(500));
});
