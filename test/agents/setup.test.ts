import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { agentChecks } from '../../lib/agents/setup/checks.js';
import { removeAllSetups, setup } from '../../lib/agents/setup/setup.js';
import { sandbox } from '../support/sandbox.js';

const AGENTS = ['claude', 'codex', 'pi'];
const run = (place, agent, request = {}) => setup({ root: place.path, env: place.env }, { agent, ...request });

/** Every file with its text, and every folder. */
function contents(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => !name.startsWith('.git'));
  const read = (path) => (statSync(path).isFile() ? readFileSync(path, 'utf8') : null);
  return Object.fromEntries(names.map((name) => [name, read(join(folder, name))]));
}

const theirHook = { matcher: 'Bash', hooks: [{ type: 'command', command: 'lint-command' }] };
const theirs = (indent) => ({
  '.claude/settings.json': `${JSON.stringify({ model: 'opus', hooks: { PreToolUse: [theirHook] }, z: [1] }, null, indent)}\n`,
  '.mcp.json': `${JSON.stringify({ mcpServers: { other: { command: 'other' } } }, null, indent)}\n`,
  '.codex/config.toml': '# Mine\nmodel = "gpt-5.5"  # for now\n\n[mcp_servers.other]\ncommand = "other"\n',
});

test.each(AGENTS)('setup %s shows its changes, is repeatable, and is undone', async (agent) => {
  const repo = sandbox().repo();
  const before = contents(repo.path);
  const preview = await repo.ok('setup', agent, '--dry-run');
  expect(contents(repo.path)).toEqual(before);
  const { changes, steps } = await repo.ok('setup', agent);
  expect(changes).toEqual(preview.changes);
  expect(steps[0]).toContain('git handoff init');
  for (const { path, action } of changes) {
    expect(action).toBe('create');
    expect(repo.read(path)).not.toContain(repo.box.path);
  }
  const installed = contents(repo.path);
  expect(new Set(run(repo, agent).changes.map(({ action }) => action))).toEqual(new Set(['keep']));
  expect(contents(repo.path)).toEqual(installed);
  await repo.ok('setup', agent, '--remove');
  expect(contents(repo.path)).toEqual(before);
});

test.each([
  ['two spaces', 2, (text) => text],
  ['tabs', '\t', (text) => text],
  ['four spaces, a byte order mark and CRLF', 4, (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
])("the user's settings, saved with %s, are kept and come back byte for byte", (_, indent, save) => {
  const place = sandbox().folder('project');
  for (const [path, text] of Object.entries(theirs(indent))) place.write(path, save(text));
  const before = contents(place.path);
  for (const agent of AGENTS) run(place, agent);

  const text = place.read('.claude/settings.json');
  const settings = JSON.parse(text.trim());
  expect(text).toBe(save(`${JSON.stringify(settings, null, indent)}\n`));
  expect(settings).toMatchObject({ model: 'opus', hooks: { PreToolUse: [theirHook, {}], SessionStart: [{}] } });
  expect(Object.keys(JSON.parse(place.read('.mcp.json').trim()).mcpServers)).toEqual(['other', 'handoff']);
  expect(place.read('.codex/config.toml').startsWith(before['.codex/config.toml'])).toBe(true);

  for (const agent of AGENTS) run(place, agent, { remove: true });
  expect(contents(place.path)).toEqual(before);
});

test('settings on one line keep their values', () => {
  const place = sandbox().folder('project');
  const original = { hooks: { PreToolUse: [theirHook], Stop: [] }, env: { A: '1' } };
  place.write('.claude/settings.json', JSON.stringify(original));
  run(place, 'claude');
  run(place, 'claude', { remove: true });
  expect(JSON.parse(place.read('.claude/settings.json'))).toEqual(original);
});

test.each([
  ['claude', '.mcp.json', '{"mcpServers": {', 'unparsable-settings'],
  ['claude', '.claude/settings.json', '{\n// why\n}', 'unparsable-settings'],
  ['claude', '.claude/settings.json', '{"hooks": {}, "hooks": {}}', 'unparsable-settings'],
  ['claude', '.claude/settings.json', '{"hooks": {"Stop": [], "Stop": []}}', 'unparsable-settings'],
  ['claude', '.claude/settings.json', '[]', 'unparsable-settings'],
  ['claude', '.claude/settings.json', '{"hooks": {"PreToolUse": {}}}', 'unparsable-settings'],
  ['claude', '.mcp.json', Buffer.from('\ufeff{}', 'utf16le'), 'not-utf8'],
  ['claude', '.mcp.json', '{"mcpServers": {"handoff": {"command": "another"}}}', 'settings-conflict'],
  ['claude', '.claude/skills/handoff/SKILL.md', 'My own skill', 'settings-conflict'],
  ['codex', '.codex/config.toml', 'model = ', 'unparsable-settings'],
  ['codex', '.codex/config.toml', 'mcp_servers = { other = { command = "other" } }\n', 'settings-conflict'],
])('%s: %s holding %j is left alone, and so is every other file', (agent, path, text, code) => {
  const place = sandbox().folder('project');
  place.write(path, text);
  const before = contents(place.path);
  expect(() => run(place, agent)).toThrow(expect.objectContaining({ code, message: expect.stringContaining(path) }));
  expect(contents(place.path)).toEqual(before);
});

test.each([
  ['a folder', 'unparsable-settings', (path) => mkdirSync(path)],
  ['a link that leads nowhere', 'unwritable-settings', (path) => symlinkSync('missing/mcp.json', path)],
])('where the last file is %s, it is named, and the others end as they were', (_, code, make) => {
  const place = sandbox().folder('project');
  place.write('.claude/settings.json', '{"model": "opus"}');
  make(join(place.path, '.mcp.json'));
  const before = contents(join(place.path, '.claude'));
  expect(() => run(place, 'claude')).toThrow(
    expect.objectContaining({ code, message: expect.stringContaining('.mcp.json') }),
  );
  expect(contents(join(place.path, '.claude'))).toEqual(before);
});

test('an older entry is brought up to date, and what the user added around it stays', () => {
  const place = sandbox().folder('project');
  const shared = { hooks: [...theirHook.hooks, { type: 'command', command: 'git handoff hook' }] };
  place.write('.claude/settings.json', JSON.stringify({ hooks: { Stop: [shared] } }));
  const old = { command: 'git-handoff', args: ['mcp'], env: { A: '1' } };
  place.write('.mcp.json', JSON.stringify({ mcpServers: { handoff: old } }));
  const later = '\n# Trusted\n[projects."/p"]\ntrust_level = "trusted"\n';
  const table =
    '[mcp_servers.handoff]\ncommand = "git-handoff"\nargs = [\n  "mcp",\n]\n\n[mcp_servers.handoff.env]\nA = "1"\n';
  place.write('.codex/config.toml', table + later);
  for (const agent of ['claude', 'codex']) run(place, agent);

  expect(JSON.parse(place.read('.claude/settings.json')).hooks.Stop).toEqual([{ hooks: theirHook.hooks }]);
  for (const { handoff } of [
    JSON.parse(place.read('.mcp.json')).mcpServers,
    parse(place.read('.codex/config.toml')).mcp_servers,
  ])
    expect(handoff).toMatchObject({ command: 'git', env: { A: '1' } });
  run(place, 'codex', { remove: true });
  expect(place.read('.codex/config.toml')).toBe(later);
});

test('a linked settings file stays a link, with its mode', () => {
  const place = sandbox().folder('project');
  const target = place.write('dotfiles/mcp.json', '{}\n', 0o640);
  symlinkSync(target, join(place.path, '.mcp.json'));
  run(place, 'claude');
  expect(place.read('dotfiles/mcp.json')).toContain('handoff');
  run(place, 'claude', { remove: true });
  expect([lstatSync(join(place.path, '.mcp.json')).isSymbolicLink(), statSync(target).mode & 0o777]).toEqual([
    true,
    0o640,
  ]);
  expect(place.read('.mcp.json')).toBe('{}\n');
});

test('the skill that Codex and Pi share goes with the last of them', () => {
  const place = sandbox().folder('project');
  for (const agent of ['codex', 'pi']) run(place, agent);
  run(place, 'codex', { remove: true });
  expect(existsSync(join(place.path, '.agents/skills/handoff/SKILL.md'))).toBe(true);
  run(place, 'pi', { remove: true });
  expect(contents(place.path)).toEqual({});
});

test("--user needs no repository, follows the agent's own variables, and outlasts a project's removal", async () => {
  const box = sandbox();
  const place = box.folder('plain').withEnv({ CODEX_HOME: join(box.path, 'codex-home') });
  const { changes } = await place.ok('setup', 'codex', '--user');
  expect(changes.map(({ path }) => path)).toEqual([
    join(box.path, 'codex-home/hooks.json'),
    join(place.env.HOME, '.agents/skills/handoff/SKILL.md'),
    join(box.path, 'codex-home/config.toml'),
    join(box.path, 'codex-home/rules/handoff.rules'),
  ]);

  const repo = box.repo();
  await repo.fails(2, 'usage', 'setup', 'emacs');
  const before = contents(repo.path);
  for (const agent of AGENTS) run(repo, agent);
  expect(removeAllSetups(await repo.connect())).toHaveLength(10);
  expect(contents(repo.path)).toEqual(before);
  expect(changes.every(({ path }) => existsSync(path))).toBe(true);
});

describe('doctor', () => {
  const statuses = async (place) =>
    (await agentChecks(await place.connect())).map(({ name, status }) => `${name} ${status}`);

  test('finds files that are out of date, which setup mends', async () => {
    const repo = sandbox().repo();
    expect(await statuses(repo)).toEqual(['path ok']);
    run(repo, 'claude');
    const skill = '.claude/skills/handoff/SKILL.md';
    repo.write(skill, repo.read(skill).replaceAll('\n', '\r\n'));
    expect(await statuses(repo)).toEqual(['path ok', 'claude ok']);
    repo.write(skill, `${repo.read(skill)}An older line\n`);
    expect((await agentChecks(await repo.connect()))[1]).toMatchObject({
      status: 'warn',
      remedy: "run 'git handoff setup claude'",
    });
    run(repo, 'claude');
    expect(await statuses(repo)).toEqual(['path ok', 'claude ok']);
  });

  test('warns, as setup does, of hooks that are switched off or that git ignores', async () => {
    const repo = sandbox().repo();
    repo.write('.gitignore', '.claude/\n');
    repo.write('.claude/settings.json', '{"disableAllHooks": true}');
    expect((await repo.json('setup', 'claude')).warnings).toEqual([
      expect.stringContaining('switches all hooks off'),
      expect.stringContaining("run 'git add -f .claude/settings.json'"),
    ]);
    expect(await statuses(repo)).toEqual(['path ok', 'claude ok', 'claude warn', 'claude warn']);
    repo.git('add', '-f', '.claude/settings.json');
    repo.write('.claude/settings.local.json', '{"disableAllHooks": false}');
    expect(await statuses(repo)).toEqual(['path ok', 'claude ok']);
  });

  test('fails when hooks are installed and the program is not on PATH', async () => {
    const repo = sandbox().repo();
    const git = repo.env.PATH.split(':')
      .map((folder) => join(folder, 'git'))
      .find(existsSync);
    const link = join(repo.box.folder('only-git').path, 'git');
    symlinkSync(git, link);
    const lacking = repo.withEnv({ PATH: dirname(link) });
    expect(await statuses(lacking)).toEqual(['path warn']);
    run(repo, 'pi');
    expect(await statuses(lacking)).toEqual(['path fail', 'pi ok']);
  });
});
