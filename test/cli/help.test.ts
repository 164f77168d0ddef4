import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { split } from 'shlex';
import { expect, test } from 'vitest';
import { ALSO, commandFor, groupedCommands, MAIN_JOB } from '../../lib/cli/manual/catalog.js';
import { completions } from '../../lib/cli/manual/complete.js';
import { commandHelp, overview } from '../../lib/cli/manual/help.js';
import { markdownReference } from '../../lib/cli/manual/reference.js';
import { parseArguments } from '../../lib/cli/parse.js';
import { commands } from '../../lib/generated/commands.js';
import { isInstalled } from '../support/processes.js';
import { ajv } from '../support/replies.js';
import { PROJECT, sandbox, store } from '../support/sandbox.js';

const documented = (await groupedCommands(commands)).flatMap((group) => group.commands);

test('docs/commands.md is what `npm run docs` writes', async () => {
  expect(readFileSync(join(PROJECT, 'docs/commands.md'), 'utf8')).toBe(`${await markdownReference(commands)}\n`);
});

test('every command has help that fits, with an example and what it reads and writes', async () => {
  for (const command of documented) {
    const [text, examples] = (await commandHelp(command, 80)).split('\n\nExamples\n');
    expect(text).toMatch(/^Reads .+[\s\S]*^Writes .+/m);
    expect(text.split('\n').filter((line) => line.length > 80)).toEqual([]);
    expect(examples).toContain(`git handoff ${command.name}`);
  }
});

test('the list of commands fits, and loses no word', async () => {
  const text = await overview(commands, 80);
  expect(text.split('\n').filter((line) => line.length > 80)).toEqual([]);
  for (const { name, summary } of documented) expect(text.replace(/\s+/g, ' ')).toContain(`${name} ${summary}`);
});

test('every example is a command line that the program accepts', async () => {
  for (const example of [...MAIN_JOB, ...documented.flatMap(({ examples }) => examples)]) {
    const words = split(example.slice(example.indexOf('git handoff ')).replace(/( [|<>#].*|\))$/, '')).slice(2);
    const command = await commandFor(commands, words);
    await expect(parseArguments(command, words.slice(command.name.split(' ').length)), example).resolves.toBeDefined();
  }
});

test('every command that replies has a schema for its reply', () => {
  const lacking = [...commands.keys()].filter((name) => !ajv.getSchema(`/replies/${name.replace(' ', '-')}.json`));
  // These two speak the agents' own protocols.
  expect(lacking.filter((name) => name !== 'hook' && name !== 'mcp')).toEqual([]);
});

test('help is grouped, and works outside a repository', async () => {
  const { status, stdout } = await sandbox().folder('nowhere').run('help', '--all');
  expect(status).toBe(0);
  expect(stdout).toMatch(/^Ownership\n {2}claim +Become the only holder/m);
  expect(stdout).not.toContain('pre-push  ');
});

test.each([
  [['cliam'], "did you mean 'git handoff claim'?"],
  [['create'], "did you mean 'git handoff add'?"],
  [['trust', 'revok'], "did you mean 'git handoff trust revoke'?"],
  [['add', 'x', '--prioirty', '1'], "did you mean '--priority'?"],
  [['zzzzzz'], "run 'git handoff help --all'"],
])('%j gets a suggestion', async (args, hint) => {
  expect(
    await sandbox()
      .folder('nowhere')
      .json(...args),
  ).toMatchObject({ status: 2, error: { code: 'usage', hint } });
});

test("a hint's command carries the caller's --as", async () => {
  const repo = await store();
  await repo.ok('add', 'Title', '--id', 't', '--require', 'true', '--claim', '--as', 'my agent');
  const { hint } = await repo.fails(3, 'evidence-missing', 'done', '--as', 'my agent');
  expect(hint).toBe("run: git handoff capture t --as 'my agent' -- true");
});

test.each([
  ['--json sho', ['show']],
  ['--as c', ['claude', 'codex', 'copilot', 'cursor']],
  ['--as codex show ', ['login']],
  ['claim --ttl 1h --takeover ', ['login']],
  ['note login ', []],
  ['recover --from p', ['pi']],
  ['import --from b', ['backlog', 'beads']],
  ['sync --from ', []],
  ['capture -- npm --', []],
])("'%s' completes to %j", async (line, expected) => {
  expect(await completions(commands, line.split(' '), async () => ['login'])).toEqual(expected);
});

test('bash completes commands, flags, choices and task names', async () => {
  const repo = await store();
  await repo.ok('add', 'Title', '--id', 'login');
  const script = `source <(git handoff completion bash)
    try() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _git_handoff; printf '[%s]' "\${COMPREPLY[@]}"; echo; }
    try git handoff cla; try git handoff trust re; try git-handoff claim --tak; try git handoff init --reports s; try git handoff show lo`;
  expect((await repo.exec('bash', ['-c', script])).stdout).toBe(
    '[claim ]\n[revoke ]\n[--takeover]\n[sealed ]\n[login ]\n',
  );
});

test.runIf(isInstalled('man'))('`git handoff --help` opens the man page', async () => {
  const place = sandbox().folder('nowhere');
  place.write('man/man1/git-handoff.1', readFileSync(join(PROJECT, 'dist/man/git-handoff.1')));
  const { stdout, stderr } = await place
    .withEnv({ MANPATH: join(place.path, 'man'), MANWIDTH: '200' })
    .exec('git', ['handoff', '--help']);
  expect(stderr).toBe('');
  for (const { name } of documented) expect(stdout).toContain(`git handoff ${name}`);
});

test('the short help has at most 40 lines, and leads with ten real commands', async () => {
  const { stdout } = await sandbox().folder('nowhere').run('-h');
  expect(stdout.split('\n').length).toBeLessThanOrEqual(40);
  const leading = stdout.match(/(?<=^ {2})\w+/gm);
  expect(leading).toHaveLength(10);
  const real = [...commands.keys()].map((name) => name.split(' ')[0]);
  expect(real).toEqual(expect.arrayContaining([...leading, ...Object.values(ALSO).flat()]));
});

test('docs/errors.md is what `npm run docs` writes', async () => {
  const { stdout } = await sandbox().folder('nowhere').run('reference', '--errors');
  expect(readFileSync(join(PROJECT, 'docs/errors.md'), 'utf8')).toBe(stdout);
});
