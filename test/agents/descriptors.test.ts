// Every agent, through its descriptor alone. The last one is made up here, and nothing else in the program knows it.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { hookCommand, serverCommand, skillIn } from '../../lib/agents/conventions.js';
import { TOOLS } from '../../lib/agents/mcp/tools.js';
import { filesOf } from '../../lib/agents/places.js';
import { AGENTS, findAgent } from '../../lib/agents/registry.js';
import { runnerFor } from '../../lib/agents/runners/choose.js';
import { listChoices } from '../../lib/agents/setup/choices.js';
import { agentChecks } from '../../lib/agents/setup/doctor-checks.js';
import { MCP_TOOLS, WORKER_VERBS } from '../../lib/agents/verbs.js';
import { chosenIdentity, identityFrom } from '../../lib/cli/identity.js';
import { commands } from '../../lib/generated/commands.js';
import * as handoff from '../../lib/index.js';
import { startLine } from '../../lib/views/start-line.js';
import { PROJECT, sandbox } from '../support/sandbox.js';
import { handedOff, shell, toolCall, visitor } from './events.js';

const handler = { command: hookCommand('octo') };
const octo = {
  name: 'octo',
  title: 'Octo',
  program: 'octo-cli',
  promptOptions: [],
  lowestVersion: '8.10.0',
  environment: { isInside: (env) => 'OCTO_DIVE' in env, session: 'OCTO_DIVE', variables: /^OCTO_DIVE$/ },
  tools: { shell: ['squirt'], edit: ['ink'], harmless: ['peek'], pathFields: ['onto'], mcpPrefixes: ['handoff.'] },
  hook: {
    events: { start: 'wake', tool: 'reach' },
    prime: (text) => ({ told: text }),
    deny: (reason) => ({ stop: reason }),
  },
  files: () => [
    { kind: 'hooks', path: '.octo/arms.json', entries: { wake: handler, reach: handler } },
    skillIn(),
    { kind: 'json-server', path: '.octo/arms.json', under: 'servers', server: serverCommand('octo') },
  ],
  steps: () => [],
  runner: async () => ({ argsFor: () => ['--dive'] }),
};

const common = {
  events: ['SessionStart', 'PreToolUse'],
  primed: (text) => ({ hookSpecificOutput: { hookEventName: 'SessionStart', additionalContext: text } }),
  denied: (text) => ({
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: text },
  }),
};
const patchOf = (path) => `*** Begin Patch\n*** Add File: ${path}\n+a\n*** End Patch`;

/** What each agent sends and expects, written out apart from its descriptor. */
const CONTRACTS = {
  claude: {
    ...common,
    env: { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: 's9' },
    tools: { shell: 'Bash', read: 'Read', resume: 'mcp__plugin_git-handoff_handoff__resume' },
    edits: (path) => [['Write', { file_path: path }]],
  },
  codex: {
    ...common,
    env: { CODEX_THREAD_ID: 's9' },
    tools: { shell: 'Bash', read: 'view_image', resume: 'mcp__handoff__resume' },
    edits: (path) => [['apply_patch', { command: patchOf(path) }]],
  },
  pi: {
    ...common,
    env: { PI_CODING_AGENT: 'true', PI_SESSION_ID: 's9' },
    tools: { shell: 'bash', read: 'read', resume: 'mcp__handoff__resume' },
    edits: (path) => [['write', { path }]],
  },
  gemini: {
    ...common,
    events: ['SessionStart', 'BeforeTool'],
    denied: (reason) => ({ decision: 'deny', reason }),
    env: { GEMINI_CLI: '1' },
    tools: { shell: 'run_shell_command', read: 'read_file', resume: 'mcp_handoff_resume' },
    edits: (path) => [
      ['replace', { file_path: path }],
      ['run_shell_command', { command: 'make', dir_path: join(path, '..') }],
    ],
  },
  opencode: {
    ...common,
    env: { OPENCODE: '1', GIT_HANDOFF_SESSION: 's9' },
    tools: { shell: 'bash', read: 'read', resume: 'handoff_resume' },
    edits: (path) => [
      ['edit', { filePath: path }],
      ['apply_patch', { patchText: patchOf(path) }],
      ['bash', { command: 'make', workdir: join(path, '..') }],
    ],
  },
  copilot: {
    ...common,
    primed: (additionalContext) => ({ additionalContext }),
    env: { COPILOT_CLI: '1', COPILOT_AGENT_SESSION_ID: 's9' },
    tools: { shell: 'Bash', read: 'Read', resume: 'handoff-resume' },
    edits: (path) => [
      ['Write', { path }],
      ['Edit', patchOf(path)],
    ],
  },
  cursor: {
    events: ['sessionStart', 'preToolUse'],
    origin: (root) => ({ cwd: undefined, workspace_roots: [root], conversation_id: 's9', cursor_version: '3' }),
    primed: (text) => ({ additional_context: text }),
    denied: (text) => ({ permission: 'deny', user_message: text, agent_message: text }),
    env: { CURSOR_AGENT: '1', CURSOR_CONVERSATION_ID: 's9' },
    tools: { shell: 'Shell', read: 'Read', resume: 'MCP:resume' },
    edits: (path) => [['Delete', { file_path: path }]],
  },
  octo: {
    events: ['wake', 'reach'],
    primed: (told) => ({ told }),
    denied: (stop) => ({ stop }),
    env: { OCTO_DIVE: 's9' },
    tools: { shell: 'squirt', read: 'peek', resume: 'handoff.resume' },
    edits: (path) => [['ink', { onto: path }]],
  },
};

/** Session s9 of an agent, calling the hook that was installed for `wiredFor`. */
function sessionOf(name, place, wiredFor = name) {
  const { events, origin, env } = CONTRACTS[name];
  const { answer } = visitor(place.withEnv(env), null, 's9', { wiredFor });
  const send = async (event) => (await answer({ ...event, ...origin?.(place.path) })).reply;
  return {
    start: () => send({ hook_event_name: events[0] }),
    call: (tool, input = {}) => send({ ...toolCall(tool, input), hook_event_name: events[1] }),
  };
}

const handedOffText = expect.stringContaining('is handed off');
let repo;
let free;
let removeRepo;
beforeAll(async () => {
  AGENTS.push(octo);
  repo = sandbox((remove) => (removeRepo = remove)).repo();
  await handoff.init(await repo.connect());
  await handedOff({}, repo);
  free = repo.worktree('free');
});
afterAll(() => {
  AGENTS.pop();
  removeRepo();
});

describe.each([...AGENTS, octo].map(({ name }) => name))('%s', (name) => {
  const { primed, denied, env, tools, edits } = CONTRACTS[name];

  test('is primed under its own name', async () => {
    expect(await sessionOf(name, repo).start()).toEqual(primed(expect.stringContaining(`"${name}"`)));
  });

  test('may read a handed-off worktree, and may not change it, even with a tool that is not known', async () => {
    const [inside, outside] = [sessionOf(name, repo), sessionOf(name, free)];
    for (const call of edits(join(repo.path, 'a.txt')))
      expect(await outside.call(...call), call[0]).toEqual(denied(handedOffText));
    for (const call of edits(join(free.path, 'a.txt'))) expect(await inside.call(...call), call[0]).toBeUndefined();
    for (const tool of [tools.shell, 'next_years_tool', tools.resume.replace('resume', 'write_file')]) {
      expect(await inside.call(tool, { command: 'make' }), tool).toEqual(denied(handedOffText));
      expect(await outside.call(tool, { command: 'make' }), tool).toBeUndefined();
    }
    expect(await inside.call(tools.shell, { command: 'git diff' })).toBeUndefined();
    for (const tool of [tools.read, tools.resume]) expect(await inside.call(tool), tool).toBeUndefined();
  });

  test('names the commands that it runs, even inside another agent', () => {
    const identity = { agent: name, session: name === 'gemini' ? undefined : 's9' };
    const outer = { CURSOR_AGENT: '1', ...(name === 'cursor' || { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: 's1' }) };
    expect(identityFrom({}, env)).toEqual(identity);
    expect(identityFrom({}, { ...outer, ...env })).toEqual(identity);
    const { variables, isInside } = findAgent(name).environment;
    expect(isInside(Object.fromEntries(Object.entries(env).filter(([key]) => !variables.test(key))))).toBe(false);
  });
});

describe.each(['copilot', 'cursor'])("%s, which also runs Claude Code's hooks", (name) => {
  const { primed, denied, tools } = CONTRACTS[name];

  test('is answered as itself, and only by its own hooks once it has them', async () => {
    const [borrowed, own] = [sessionOf(name, repo, 'claude'), sessionOf(name, repo)];
    const change = [tools.shell, { command: 'make' }];
    expect(await borrowed.start()).toEqual(primed(expect.stringContaining(`"${name}"`)));
    expect(await borrowed.call(...change)).toEqual(denied(handedOffText));
    for (const root of [repo.path, null]) {
      handoff.setup({ root, env: repo.env }, { agent: name });
      expect([await borrowed.start(), await borrowed.call(...change)]).toEqual([undefined, undefined]);
      expect(await own.call(...change)).toEqual(denied(handedOffText));
      // Claude Code that it started has its variables too, and is still guarded.
      const inner = sessionOf('claude', repo.withEnv(CONTRACTS[name].env));
      expect(await inner.call('Bash', { command: 'make' })).toEqual(common.denied(handedOffText));
      handoff.setup({ root, env: repo.env }, { agent: name, remove: true });
    }
  });
});

test("Copilot writes under its own name through Claude Code's MCP entry", () => {
  const copilot = { COPILOT_AGENT_SESSION_ID: 's9' };
  expect(chosenIdentity({ agent: 'claude' }, copilot).agent).toBe('copilot');
  expect(chosenIdentity({ agent: 'codex' }, copilot).agent).toBe('codex');
  expect(chosenIdentity({ agent: 'claude' }, { ...copilot, GIT_HANDOFF_AGENT: 'ada' }).agent).toBe('ada');
});

test('of two Gemini sessions, whose commands name none, only the one that resumed is let in', async () => {
  const { repo: place } = await handedOff({ to: 'gemini' });
  const run = async (session, command) => {
    const event = { ...shell(command), hook_event_name: 'BeforeTool', tool_name: 'run_shell_command' };
    return (await visitor(place, null, session, { wiredFor: 'gemini' }).answer(event)).reply?.decision;
  };
  await run('s2', 'git handoff resume');
  await handoff.resume(await place.connect('gemini'));
  expect([await run('s2', 'make'), await run('s3', 'make')]).toEqual([undefined, 'deny']);
});

test('the line that starts a receiver gives it the prompt in its own way', () => {
  const programs = ['claude', 'gemini', 'opencode', 'cursor'].map((to) => startLine('login', to).split(' "')[0]);
  expect(programs).toEqual(['claude', 'gemini -i', 'opencode --prompt', 'cursor-agent']);
});

test('the made-up agent is found, set up, checked, given its runner and removed', async () => {
  const project = sandbox().repo();
  const bin = project.box.folder('bin');
  bin.write('octo-cli', '#!/bin/sh\necho octo 8.9.1\n', 0o755);
  const place = project.withEnv({ PATH: `${bin.path}:${project.env.PATH}` });
  const scope = { root: place.path, env: place.env };
  expect(listChoices(scope).at(-1)).toEqual({ name: 'octo', title: 'Octo', found: true, setUp: false });
  handoff.setup(scope, { agent: 'octo' });
  expect(Object.keys(JSON.parse(place.read('.octo/arms.json')))).toEqual(['hooks', 'servers']);
  expect((await agentChecks(await place.connect())).slice(1)).toMatchObject([
    { name: 'octo', status: 'ok' },
    { name: 'octo', status: 'warn', message: 'Octo is at 8.9.1, and the lowest version known to work is 8.10.0' },
  ]);
  expect(await runnerFor((await place.connect()).repository, 'octo')).toMatchObject({ command: ['octo-cli'] });
  await handoff.uninstall(await place.connect());
  expect(place.git('status', '--short')).toBe('');
});

test.each(['claude', 'gemini', 'copilot', 'cursor'])(
  "%s's hook is silent and succeeds for a teammate who lacks the program",
  (name) => {
    const bin = sandbox().folder('bin');
    bin.write('git', '#!/bin/sh\necho "git: \'$1\' is not a git command" >&2\nexit 1\n', 0o755);
    for (const entry of Object.values(filesOf(findAgent(name), { root: '/', env: {} })[0].entries)) {
      const { command } = entry.hooks?.[0] ?? entry;
      const result = spawnSync('/bin/sh', ['-c', command], { env: { PATH: bin.path }, encoding: 'utf8' });
      expect(result).toMatchObject({ status: 0, stdout: '', stderr: '' });
    }
  },
);

describe('what is written by hand agrees with the descriptors', () => {
  const read = (path) => readFileSync(join(PROJECT, path), 'utf8');

  test("the manual's table", () => {
    const names = (agent, root) =>
      [...new Set(filesOf(agent, { root, env: { HOME: '/' } }).map(({ path }) => path.slice(1)))]
        .filter((path) => !path.startsWith('.agents/'))
        .map((path) => `\`${path}\``)
        .join(', ');
    const rows = AGENTS.slice(0, -1).map((agent) => {
      const cells = [`\`${agent.name}\``, agent.title, agent.lowestVersion ?? 'untested'];
      return `| ${[...cells, names(agent, '/'), names(agent, null)].join(' | ')} |\n`;
    });
    expect(read('docs/agents.md')).toContain(rows.join(''));
  });

  test("Claude Code's plugin", () => {
    const [{ entries }, , { server }] = filesOf(findAgent('claude'), { root: '/', env: {} });
    expect(JSON.parse(read('hooks/.claude-plugin/plugin.json'))).toMatchObject({
      version: JSON.parse(read('package.json')).version,
      hooks: Object.fromEntries(Object.entries(entries).map(([event, entry]) => [event, [entry]])),
      mcpServers: { handoff: server },
    });
  });

  test("Codex's rule, and the MCP server's tools", () => {
    const known = [...commands.keys()].map((name) => name.split(' ')[0]);
    const [, verbs] = /"handoff", \[([^\]]+)/.exec(read('hooks/codex/handoff.rules'));
    expect(verbs.match(/\w+/g)).toEqual(WORKER_VERBS.filter((verb) => known.includes(verb)));
    expect(MCP_TOOLS).toEqual(expect.arrayContaining(Object.keys(TOOLS)));
  });
});
