import { spawnSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { expect, test } from 'vitest';
import { Git } from '../../lib/git/git.js';
import * as handoff from '../../lib/index.js';
import { commandText, splitWords } from '../../lib/model/command-line.js';
import { failFast } from '../../lib/model/shell-syntax.js';
import { parsePolicy } from '../../lib/project/policy-file.js';
import { outcomeOf, policyOf, project } from '../support/landing.js';
import { sandbox } from '../support/sandbox.js';

const git = new Git(tmpdir(), { PATH: process.env.PATH });
const parse = (...lines) => parsePolicy(git, Buffer.from(policyOf(...lines)), 'on main');
const refusalOf = (line) => parse('approvals = 0', line).catch((error) => error);

test.each([
  ['npm test', ['npm', 'test']],
  ['npm test   # all of it', ['npm', 'test']],
  ['npm test;', ['npm', 'test']],
  ['go test "./..."', ['go', 'test', './...']],
  ["pytest -k 'not slow*'", ['pytest', '-k', 'not slow*']],
  ['grep \\"a b\\" file', ['grep', 'a b', 'file']],
  ['[ -e ~/ready ]', ['[', '-e', '~/ready', ']']],
  [`"sh -c 'one; two'" # as before`, ['sh', '-c', 'one; two']],
  ['make \\\r\n  check', ['make', 'check']],
])('a line without shell syntax keeps its words: %j', async (line, words) => {
  expect((await parse(`require = ${line}`)).require).toEqual([{ words, folder: '.' }]);
});

test.each([
  ['lint && test', 'lint && test'],
  ['node --test test/*.js', 'node --test test/*.js'],
  ['CI=1 make', 'CI=1 make'],
  ['make 2>&1 | tee log # keep it', 'make 2>&1 | tee log'],
  ['! grep -r TODO src', '! grep -r TODO src'],
  ['"ls \\"$HOME\\""', 'ls "$HOME"'],
  ['"one; two"', 'one; two'],
])('a line with shell syntax goes to a shell, and is shown as written: %j', async (line, script) => {
  const [command] = (await parse(`setup = ${line}`)).setup;
  expect([command.words.slice(0, 3), commandText(command)]).toEqual([['sh', '-c', script], script]);
});

test.each([
  ['require = lint ; test', ['require = lint && test']],
  ['require = lint;test', ['require = lint && test']],
  ['require = "lint" ; test', ['require = lint && test']],
  ['require = lint \\\n ; test', ['require = lint && test']],
  ['require = lint; test || true', ['require = lint && (test || true)']],
  ["require = sh -c 'lint; test'", ["require = sh -c 'lint && test'"]],
  ["require = node -e 'a(); b()'", [`require = "node -e 'a(); b()'"`]],
  ['require = for f in *.sh; do sh $f; done', ['require = "set -e; for f in *.sh; do sh $f; done"']],
  ['require = serve & test; stop', ['require = sh check.sh']],
  ['require = nix run .#test', ['require = "nix run .#test"']],
  ["require = grep -v ' # ' file", [`require = "grep -v ' # ' file"`]],
  ['require = grep "a b" file # why', ['require = "grep \\"a b\\" file"']],
  ['require = eslint "src/**"', ['require = "eslint \\"src/**\\""']],
  ["require = grep '\\bword' file", [`require = "grep '\\\\bword' file"`]],
  ['setup = find . -exec rm {} \\;', ['setup = "find . -exec rm {} \\\\;"']],
  ['protect = test/ package.json', ['protect = test/', 'protect = package.json']],
  ['protect = "test/ package.json"', ['protect = test/', 'protect = package.json']],
  ['protect = test/,docs/', ['protect = test/', 'protect = docs/']],
  ['protect = test/;docs/', ['protect = test/', 'protect = docs/']],
  ['protect = ["a", "my docs/"]', ['protect = a', 'protect = "my docs/"']],
  ["protect = 'test/'", ['protect = test/']],
  ['protect = my\\ docs/', ['protect = "my docs/"']],
  ['protect = src/c#/', ['protect = "src/c#/"']],
  ['protect = src\\tests', ['protect = src/tests']],
  ['keep = target/ build/', ['keep = target/', 'keep = build/']],
  ['tests = spec/*.{js,ts}', ['tests = spec/*.js', 'tests = spec/*.ts']],
])('%j is refused, with lines to write that are then accepted', async (line, write) => {
  const { code, data, hint } = await refusalOf(line);
  expect([code, data?.write]).toEqual(['bad-policy', write]);
  expect(data.line).toBe(3);
  expect(hint).toContain(`write: ${write[0]}`);
  await parse(...write);
});

test('a real path may have spaces and commas', async () => {
  const lines = ['"my docs/"', '"/v1.old notes, kept/"', ':(glob,icase)**/spec', '/.github/ # CI', '"{{name}}/"'];
  const { repository } = await sandbox().repo().connect();
  const text = policyOf(...lines.map((line) => `protect = ${line}`));
  const { protect } = await parsePolicy(repository.git, Buffer.from(text), 'on main');
  expect(protect).toEqual(['my docs/', 'v1.old notes, kept/', ':(glob,icase)**/spec', '.github/', '{{name}}/']);
  expect((await refusalOf('protect = my docs/')).hint).toContain('if it is one path, write: protect = "/my docs/"');
});

test.each([
  'false; true',
  'false\ntrue',
  'false; false || true',
  "sh -c 'false; true'",
  '(false; true)',
  'for word in false true; do $word; done',
])('the line suggested for %j does not hide its failure', (line) => {
  const statusOf = (script) => spawnSync('sh', ['-c', script]).status;
  expect([statusOf(line), statusOf(failFast(line))]).toEqual([0, 1]);
});

test("the hint for a task's own command hides no failure either", () => {
  expect(() => splitWords('one; two', 'it')).toThrow(
    expect.objectContaining({ hint: expect.stringContaining('one && two') }),
  );
});

test('a shell line is captured, submitted and landed, and each of its commands counts', async () => {
  const line = 'test -e one.* && test ! -e $HOME/broken';
  const p = await project([`require = ${line}`]);
  await p.start('task', { other: '' });
  expect(await handoff.captureRequired(p.worker)).toMatchObject({ passed: false, reports: [{ label: line }] });
  p.desk.write('one.txt', '');
  p.desk.commit();
  await p.submit('task');
  expect(outcomeOf(await p.land())).toEqual(['task']);
});

test('network takes one host to a line', async () => {
  const hosts = ['Example.com', '*.example.com', 'localhost:5432', '[::1]:80'];
  const { network } = await parse(...hosts.map((host) => `network = ${host}`));
  expect(network).toEqual(hosts.map((host) => host.toLowerCase()));
  for (const value of ['a.com b.com', 'a.com; b.com', 'https://a.com', '*', 'a.com:70000'])
    expect((await refusalOf(`network = ${value}`)).message).toContain("line 3: 'network' takes one host");
});
