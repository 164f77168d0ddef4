import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { AGENT_NAMES as AGENTS } from '../../lib/agents/registry.js';
import { agentChecks } from '../../lib/agents/setup/doctor-checks.js';
import { removeAllSetups } from '../../lib/agents/setup/removal.js';
import { setup } from '../../lib/agents/setup/setup.js';
import { sandbox } from '../support/sandbox.js';

const run = (place, agent, request = {}) => setup({ root: place.path, env: place.env }, { agent, ...request });

/** Every file with its text, and every folder. */
function contents(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => !/^\.git(\/|$)/.test(name));
  const read = (path) => (statSync(path).isFile() ? readFileSync(path, 'utf8') : null);
  return Object.fromEntries(names.map((name) => [name, read(join(folder, name))]));
}

const theirHook = { matcher: 'Bash', hooks: [{ type: 'command', command: 'lint-command' }] };
const theirs = (indent) => ({
  '.claude/settings.json': `${JSON.stringify({ model: 'opus', hooks: { PreToolUse: [theirHook] }, z: [1] }, null, indent)}\n`,
  '.mcp.json': `${JSON.stringify({ mcpServers: { other: { command: 'other' } } }, null, indent)}\n`,
  '.codex/config.toml': '# Mine\nmodel = "gpt-5.5"  # for now\n\n[mcp_servers.other]\ncommand = "other"\n',
});

test.each(['claude', 'gemini'])('setup %s shows its changes, is repeatable, and is undone', async (agent) => {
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
  const shared = { hooks: [...theirHook.hooks, { type: 'command', command: 'git handoff hook --agent claude' }] };
  place.write('.claude/settings.json', JSON.stringify({ hooks: { Stop: [shared] } }));
  for (const agent of ['claude', 'codex']) run(place, agent);
  expect(JSON.parse(place.read('.claude/settings.json')).hooks.Stop).toEqual([{ hooks: theirHook.hooks }]);

  const later = '\n# Trusted\n[projects."/p"]\ntrust_level = "trusted"\n';
  place.write(
    '.codex/config.toml',
    `${place.read('.codex/config.toml')}\n[mcp_servers.handoff.env]\nA = "1"\n${later}`,
  );
  run(place, 'codex');
  expect(parse(place.read('.codex/config.toml')).mcp_servers.handoff).toMatchObject({
    command: 'git',
    env: { A: '1' },
  });
  run(place, 'codex', { remove: true });
  expect(place.read('.codex/config.toml')).toBe(later);
});

test('servers and hooks that were written by hand are neither changed nor removed', () => {
  const place = sandbox().folder('project');
  const server = (command, ...args) => JSON.stringify({ mcpServers: { handoff: { command, args, env: { A: '1' } } } });
  const servers = {
    '.mcp.json': server('/opt/bin/git-handoff', 'mcp', '--agent', 'mybot'),
    '.pi/mcp.json': server('git', 'handoff', 'mcp', '--agent', 'mybot'),
    '.cursor/mcp.json': server('git', 'handoff', 'mcp', '--agent', 'cursor'),
    '.codex/config.toml': '[mcp_servers.handoff]\n# Mine\ncommand = "git"\nargs = ["handoff", "mcp"]\n',
  };
  for (const [path, text] of Object.entries(servers)) place.write(path, text);
  const hook = { type: 'command', command: 'git handoff hook --agent claude --as ada' };
  place.write('.claude/settings.json', JSON.stringify({ hooks: { PreToolUse: [{ hooks: [hook] }] } }));
  const before = contents(place.path);
  for (const agent of AGENTS) run(place, agent);
  expect(contents(place.path)).toMatchObject(servers);
  expect(place.read('.claude/settings.json')).toContain(hook.command);
  for (const agent of AGENTS) run(place, agent, { remove: true });
  expect(contents(place.path)).toEqual(before);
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
  const before = contents(repo.path);
  for (const agent of AGENTS) run(repo, agent);
  expect(removeAllSetups(await repo.connect())).toHaveLength(17);
  expect(contents(repo.path)).toEqual(before);
  expect(changes.every(({ path }) => existsSync(path))).toBe(true);
});

test("in a repository at the home folder, a project's removal leaves the user's set-up whole", async () => {
  const box = sandbox().repo();
  const repo = box.withEnv({ HOME: box.path, XDG_CONFIG_HOME: '' });
  const empty = contents(repo.path);
  for (const agent of AGENTS) run(repo, agent);
  for (const agent of AGENTS) run(repo, agent, { remove: true });
  expect(contents(repo.path)).toEqual(empty);

  for (const agent of AGENTS) setup({ root: null, env: repo.env }, { agent });
  const before = contents(repo.path);
  for (const agent of ['claude', 'pi']) run(repo, agent);
  run(repo, 'claude', { remove: true });
  removeAllSetups(await repo.connect());
  expect(contents(repo.path)).toEqual(before);
});

test('without a name it offers the agents that it finds, and for an unknown one the generic way', async () => {
  const repo = sandbox().repo();
  const program = repo.box.folder('bin').write('cursor-agent', '', 0o755);
  const place = repo.withEnv({ PATH: dirname(program) });
  run(place, 'pi');
  const { agents } = await place.ok('setup');
  expect(agents.filter(({ found, setUp }) => found || setUp)).toEqual([
    { name: 'pi', title: 'Pi', found: false, setUp: true },
    { name: 'cursor', title: 'Cursor', found: true, setUp: false },
  ]);
  const { hint } = await repo.fails(2, 'usage', 'setup', 'emacs');
  expect(hint).toMatch(/AGENTS\.md.*\n.*mcp --agent emacs\n.*handoff\.runner\.emacs\.command/);
});

describe('removal gives back exactly what was there', () => {
  const link = (place, path, target) => {
    mkdirSync(dirname(join(place.path, path)), { recursive: true });
    symlinkSync(target, join(place.path, path));
  };
  const folders = (place, ...paths) => paths.map((path) => mkdirSync(join(place.path, path), { recursive: true }));
  const files = (texts) => (place) => Object.entries(texts).map(([path, text]) => place.write(path, text));
  const BEFORE = {
    nothing: () => {},
    'empty folders': (place) => folders(place, '.claude/skills', '.github', '.agents/skills/handoff', '.config'),
    'empty files and entries': files({
      '.claude/settings.json': '{\n  "hooks": {\n    "PreToolUse": []\n  }\n}\n',
      '.mcp.json': '{"mcpServers":{}}',
      '.codex/hooks.json': '',
      '.codex/config.toml': 'model = "m"',
      '.cursor/hooks.json': '{ "version": 1, "hooks": {} }',
      '.gemini/settings.json': '\ufeff{}',
    }),
    comments: files({
      '.gemini/settings.json': '{\n  // Mine\n  "theme": "dark" // for now\n}\n',
      'opencode.json': '// Mine\n{\n  "mcp": {\n    "other": {},\n  },\n}\n',
    }),
    'a linked folder of skills': (place) => {
      folders(place, '.agents/skills');
      link(place, '.claude/skills', '../.agents/skills');
    },
    'a linked skill, and one MCP file for two agents': (place) => {
      folders(place, '.agents/skills/handoff');
      link(place, '.claude/skills/handoff', '../../.agents/skills/handoff');
      place.write('.mcp.json', '{}');
      link(place, '.cursor/mcp.json', '../.mcp.json');
    },
  };

  test.each(Object.keys(BEFORE))('%s', async (name) => {
    const repo = sandbox().repo();
    const home = repo.box.folder('own-home');
    const env = { ...repo.env, HOME: home.path, XDG_CONFIG_HOME: '' };
    const state = () => [contents(repo.path), contents(home.path), readdirSync(join(repo.path, '.git'))];
    for (const place of [repo, home]) BEFORE[name](place);
    const before = state();
    const actions = (root, agents, request) =>
      new Set(agents.flatMap((agent) => setup({ root, env }, { agent, ...request }).changes.map((c) => c.action)));

    for (const root of [repo.path, null]) {
      actions(root, AGENTS);
      for (const [index, agent] of AGENTS.entries()) {
        expect(actions(root, AGENTS.slice(index), { dryRun: true }), agent).toEqual(new Set(['keep']));
        actions(root, [agent], { remove: true });
      }
      expect(state()).toEqual(before);
    }
    actions(repo.path, AGENTS.toReversed());
    removeAllSetups(await repo.connect());
    expect(state()).toEqual(before);
  });

  test('but keeps what the user has changed since', () => {
    const repo = sandbox().repo();
    repo.write('.claude/settings.json', '{"model": "opus", "hooks": {}}');
    run(repo, 'claude');
    repo.write('.claude/settings.json', repo.read('.claude/settings.json').replace('opus', 'haiku'));
    run(repo, 'claude', { remove: true });
    expect(JSON.parse(repo.read('.claude/settings.json'))).toEqual({ model: 'haiku' });
  });

  test('and the comments that the user has put beside our entries', () => {
    const place = sandbox().folder('project');
    const ours = '"handoff": { "type": "local", "command": ["git", "handoff", "mcp", "--agent", "opencode"] }';
    const text = (...lines) => `{ "mcp": {\n${lines.join('\n')}\n} }\n`;
    for (const [before, after] of [
      [text('"a": 1, // On a, too', ours), text('"a": 1 // On a, too')],
      [text(`${ours},`, '/* On b */ "b": 2'), text('/* On b */ "b": 2')],
    ]) {
      place.write('opencode.json', before);
      run(place, 'opencode', { remove: true });
      expect(place.read('opencode.json')).toBe(after);
    }
  });

  test("in every worktree, and says so where another's set-up comes from a commit", async () => {
    const repo = sandbox().repo();
    const [loose, committed] = [repo.worktree('loose'), repo.worktree('committed')];
    const before = contents(loose.path);
    for (const place of [loose, committed]) run(place, 'gemini');
    committed.git('add', '.');
    committed.git('commit', '-qm', 'Set up');
    const warnings = [];
    expect(removeAllSetups({ ...(await repo.connect()), warn: (text) => warnings.push(text) })).toHaveLength(2);
    expect(contents(loose.path)).toEqual(before);
    expect(committed.git('status', '--short')).toBe('');
    expect(warnings).toEqual([expect.stringContaining(`'${committed.path}' keeps its committed set-up for gemini`)]);
  });
});

describe('--local', () => {
  function project(files) {
    const repo = sandbox().repo();
    for (const path of files) repo.write(path, '{}\n');
    repo.git('add', '.');
    repo.git('commit', '-qm', 'Add settings');
    return repo;
  }

  test('reaches every worktree, shows git nothing, and is undone', async () => {
    const repo = project(['.claude/settings.json', '.mcp.json', 'opencode.json']);
    const other = repo.worktree('other');
    repo.write('.git/info/exclude', '*.log');
    const state = () => [contents(repo.path), contents(other.path), repo.read('.git/info/exclude')];
    const before = state();
    expect((await repo.ok('setup', 'claude', '--local')).steps).toContain(
      "git tracks '.mcp.json', so the MCP server could not go there.",
    );
    for (const agent of ['opencode', 'codex']) run(other, agent, { local: true });
    expect(run(repo, 'opencode', { local: true }).changes.filter(({ action }) => action !== 'keep')).toEqual([]);
    run(repo, 'codex', { local: true, remove: true });
    for (const place of [repo, other]) {
      expect(place.read('.claude/settings.local.json')).toContain('git handoff hook');
      expect(place.read('.agents/skills/handoff/SKILL.md')).toContain('handoff');
      expect(place.git('status', '--short')).toBe('');
    }
    removeAllSetups(await other.connect());
    expect(state()).toEqual(before);
  });

  test('is refused where the hooks could only go into a tracked file', () => {
    const repo = project(['.gemini/settings.json']);
    const before = contents(repo.path);
    expect(() => run(repo, 'gemini', { local: true })).toThrow(
      expect.objectContaining({ code: 'settings-conflict', hint: expect.stringContaining('--user') }),
    );
    expect(contents(repo.path)).toEqual(before);
  });

  test.each(['claude', 'gemini'])("takes nothing from %s's uncommitted set-up, in any worktree", (agent) => {
    const repo = sandbox().repo();
    const other = repo.worktree('other');
    run(repo, agent);
    const state = () => [contents(repo.path), contents(other.path), repo.git('status', '--short')];
    const before = state();
    for (const place of [repo, other]) {
      expect(() => run(place, agent, { local: true })).toThrow(expect.objectContaining({ code: 'settings-conflict' }));
      run(place, agent, { local: true, remove: true });
    }
    expect(state()).toEqual(before);
  });

  test("hides a skill that another agent's project set-up needs, which then says how to commit it", () => {
    const repo = sandbox().repo();
    run(repo, 'gemini', { local: true });
    expect(run(repo, 'codex').steps.at(-1)).toMatch(/: git add -f \.agents\/skills\/handoff\/SKILL\.md$/);
    repo.git('add', '-f', '.agents/skills/handoff/SKILL.md');
    expect(run(repo, 'codex').steps.at(-1)).toContain('Commit these files');
  });

  test("gives way to the project's set-up, which git then shows", () => {
    const repo = sandbox().repo();
    run(repo, 'claude', { local: true });
    run(repo, 'claude');
    expect(repo.git('ls-files', '--others', '--exclude-standard').split('\n')).toEqual([
      '.claude/settings.json',
      '.claude/skills/handoff/SKILL.md',
      '.mcp.json',
    ]);
    expect(existsSync(join(repo.path, '.claude/settings.local.json'))).toBe(false);
  });
});

describe('doctor', () => {
  const statuses = async (place) =>
    (await agentChecks(await place.connect())).map(({ name, status }) => `${name} ${status}`);

  function withClaude(version) {
    const repo = sandbox().repo();
    const program = repo.box.folder('bin').write('claude', `#!/bin/sh\necho '${version} (Claude Code)'\n`, 0o755);
    return repo.withEnv({ PATH: `${dirname(program)}:${repo.env.PATH}` });
  }

  test("offers to update the first release's hooks, but leaves those that Codex's users have approved", async () => {
    const repo = withClaude('2.1.9');
    for (const [agent, path] of Object.entries({ claude: '.claude/settings.json', codex: '.codex/hooks.json' })) {
      run(repo, agent);
      const hooks = [{ type: 'command', command: `git handoff hook --agent ${agent}`, timeout: 30 }];
      repo.write(
        path,
        JSON.stringify({ hooks: { SessionStart: [{ hooks }], PreToolUse: [{ matcher: 'Bash', hooks }] } }),
      );
    }
    expect((await agentChecks(await repo.connect())).slice(1, 4)).toMatchObject([
      { status: 'warn', message: expect.stringMatching(/: the hooks$/), remedy: "run 'git handoff setup claude'" },
      { status: 'warn', message: expect.stringContaining('is at 2.1.9'), remedy: 'update Claude Code' },
      { name: 'codex', status: 'ok' },
    ]);
    run(repo, 'claude');
    expect(repo.read('.claude/settings.json').match(/handoff hook[^"]*/g)).toEqual(
      Array(3).fill(expect.stringMatching(/; exit 0$/)),
    );
  });

  test('finds a worktree that a local set-up has not reached', async () => {
    const repo = withClaude('2.1.358');
    run(repo, 'claude', { local: true });
    expect(await statuses(repo)).toEqual(['path ok', 'claude ok']);
    const later = repo.worktree('later').withEnv({ PATH: repo.env.PATH });
    expect((await agentChecks(await later.connect()))[1].remedy).toBe("run 'git handoff setup claude --local'");
  });

  test('finds files that are out of date, which setup mends', async () => {
    const repo = withClaude('2.1.358');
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
    const repo = withClaude('2.10.0');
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
