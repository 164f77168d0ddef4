// What `git handoff setup` installs, in the real agent programs. The model is a script.
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROGRAM, PROJECT } from '../support/sandbox.js';
import {
  AGENT_NAMES,
  createAgent,
  edit,
  mcp,
  passingError,
  rateLimit,
  say,
  shell,
  tool,
  usageLimit,
  write,
} from './harness/index.js';

/** Agents on one machine, with one key, and a project in which each is set up with the arguments of `wiring`. */
async function project(names, wiring = (name) => [name]) {
  const agents = [];
  for (const name of names) agents.push(await createAgent(name));
  const cwd = join(agents[0].home, 'project');
  mkdirSync(cwd);
  const git = async (args, agent = agents[0]) => {
    const { status, stdout, stderr } = await agent.exec('git', args, { cwd });
    expect(status, stderr).toBe(0);
    return stdout;
  };
  await git(['init']);
  writeFileSync(join(cwd, 'app.txt'), 'broken\n');
  for (const agent of agents) {
    symlinkSync(PROGRAM, join(agent.bin, 'git-handoff'));
    agent.env.GIT_HANDOFF_KEY = join(agents[0].home, 'key');
    if (wiring) await git(['handoff', 'setup', ...wiring(agent.name)], agent);
  }
  await git(['add', '-A']);
  await git(['commit', '-m', 'Start']);
  await git(['handoff', 'init']);
  await git(['handoff', 'add', 'Fix the app', '--id', 'app', '--require', 'grep fixed app.txt']);
  const task = async () => JSON.parse(await git(['handoff', 'show', 'app', '--json'])).data.task;
  return { agents, cwd, git, task };
}

/** A capture stays inside Codex's sandbox, so its user has to open .git. */
const forCapture = ({ name }, cwd) => (name === 'codex' ? ['--add-dir', join(cwd, '.git')] : []);

test.each([
  ['claude', 'codex'],
  ['codex', 'pi'],
  ['pi', 'gemini'],
  ['gemini', 'opencode'],
  ['opencode', 'copilot'],
  ['copilot', 'claude'],
])('%s yields and is denied; %s sees the brief, resumes, edits and finishes', async (from, to) => {
  const { agents, cwd, git, task } = await project([from, to]);
  const [sender, receiver] = agents;
  const first = await sender.run({
    cwd,
    script: [
      shell('git handoff claim app'),
      edit('app.txt', 'broken', 'half'),
      shell(`git handoff yield --to ${to} --next "Replace half with fixed" --decision 'Keep one line; no more'`),
      write('late.txt', 'late\n'),
      shell('git handoff status && touch late.txt'),
      shell('git handoff capture -- touch late.txt'),
      shell('git diff'),
      say('Handed over.'),
    ],
  });
  expect(first.requests[0].text).toContain('Fix the app');
  expect(JSON.stringify(first.requests[0].body)).toMatch(/handoff\/SKILL\.md|Take, check, submit and hand over tasks/);
  expect(first.toolResults[2]).toContain("Handed 'app'");
  expect(first.toolResults.slice(3, 6)).toEqual(Array(3).fill(expect.stringContaining('is handed off')));
  expect(first.toolResults[6]).toContain('+half');
  expect(first.toolResults[0]).toContain(from);
  expect(existsSync(join(cwd, 'late.txt'))).toBe(false);

  const second = await receiver.run({
    cwd,
    args: forCapture(receiver, cwd),
    script: [
      write('early.txt', 'early\n'),
      ({ messages }) => shell(/read its brief: (.*)/.exec(messages.map(({ text }) => text).join('\n'))[1]),
      edit('app.txt', 'half', 'fixed'),
      shell('git handoff capture -- grep fixed app.txt'),
      shell('git handoff done'),
      say('Done.'),
    ],
  });
  expect(second.requests[0].text).toContain('Replace half with fixed');
  expect(second.toolResults[0]).toContain('git handoff resume app');
  expect(second.toolResults[1]).toContain('Keep one line; no more');
  expect(second.toolResults[3]).toContain("Captured for 'app'");
  expect([existsSync(join(cwd, 'early.txt')), readFileSync(join(cwd, 'app.txt'), 'utf8')]).toEqual([false, 'fixed\n']);
  expect(await task()).toMatchObject({ state: 'done', evidence: [{ agent: to, passed: true }] });
  await git(['handoff', 'verify']);
});

test.each(AGENT_NAMES)('%s, set up for the user, resumes over MCP, and its next session is denied', async (name) => {
  const { agents, cwd, git, task } = await project([name], () => [name, '--user']);
  await git(['handoff', 'claim', 'app']);
  await git(['handoff', 'yield', '--next', 'Replace broken with fixed']);
  // A script, unlike a model, calls at once, and Codex does not wait for a server that is not required.
  const waits = ['required=true', 'startup_timeout_sec=60'].flatMap((each) => ['-c', `mcp_servers.handoff.${each}`]);
  const resumed = await agents[0].run({
    cwd,
    args: name === 'codex' ? waits : [],
    script: [
      mcp('handoff', 'resume', { cwd }),
      edit('app.txt', 'broken', 'fixed'),
      shell('git handoff renew'),
      say('Resumed.'),
    ],
  });
  expect(resumed.toolResults[0]).toContain('Replace broken with fixed');
  expect(resumed.toolResults[2]).toContain('Renewed');
  expect(readFileSync(join(cwd, 'app.txt'), 'utf8')).toBe('fixed\n');
  expect((await task()).claim.agent).toBe(name);

  // Gemini CLI tells its session to hooks only, so its claims belong to no one session.
  if (name === 'gemini') return;
  const another = await agents[0].run({ cwd, script: [write('other.txt', 'other\n'), say('Denied.')] });
  expect(another.toolResults[0]).toContain('Only that session');
});

test("Codex's sandbox stops a capture, and the error names the approval", async () => {
  const { agents, cwd, task } = await project(['codex']);
  const script = [shell('git handoff claim app'), shell('git handoff capture -- grep fixed app.txt'), say('Stuck.')];
  const { toolResults } = await agents[0].run({ cwd, script });
  expect(toolResults[1]).toContain('approve this command');
  expect(await task()).toMatchObject({ state: 'claimed', evidence: [] });
});

test.each(['claude', 'codex', 'pi'])('%s takes the skill as a command with arguments', async (name) => {
  const { agents, cwd } = await project([name]);
  const prompt = `${name === 'codex' ? '$' : '/'}handoff codex --next "Add it"`;
  const { requests } = await agents[0].run({ cwd, prompt, script: [say('Fine.')] });
  expect(requests[0].text).toContain('As /handoff');
  expect(requests[0].text).toContain('codex --next');
});

test('Pi shows the recover line at a usage limit', async () => {
  const { agents, cwd } = await project(['pi']);
  writeFileSync(join(cwd, '.pi/settings.json'), JSON.stringify({ retry: { enabled: false } }));
  const { stderr } = await agents[0].run({ cwd, script: [shell('git handoff claim app'), rateLimit()] });
  expect(stderr).toContain('git handoff recover app --from pi --source-stopped');
});

test('after Codex runs out, which no hook reports, the next agent is given the recover line', async () => {
  const { agents, cwd } = await project(['codex', 'claude']);
  await agents[0].run({ cwd, script: [shell('git handoff claim app'), rateLimit()] });
  const { requests } = await agents[1].run({ cwd, script: [say('Shall I recover it?')] });
  expect(requests[0].text).toContain('git handoff recover app --from codex --source-stopped');
});

test.each([
  ["Claude Code's wiring", []],
  ['that and its own', ['copilot']],
])('Copilot with %s is primed once, claims as itself, and is guarded', async (_, more) => {
  const { agents, cwd, git, task } = await project(['copilot'], () => ['claude']);
  for (const name of more) await git(['handoff', 'setup', name]);
  const { requests, toolResults } = await agents[0].run({
    cwd,
    script: [
      mcp('handoff', 'claim', { task: 'app', cwd }),
      shell('git handoff yield --to pi --next "Go on"'),
      write('late.txt', 'late\n'),
      say('Handed over.'),
    ],
  });
  expect(requests[0].text.match(/Fix the app/g)).toHaveLength(1);
  expect(toolResults[0]).toContain('copilot');
  expect(toolResults[2]).toContain('is handed off');
  expect((await task()).state).toBe('waiting');
});

test.each(AGENT_NAMES)('%s still works for a teammate who lacks the program', async (name) => {
  const { agents, cwd, git } = await project([name]);
  await git(['handoff', 'setup', 'claude']);
  rmSync(join(agents[0].bin, 'git-handoff'));
  await agents[0].run({ cwd, script: [write('a.txt', 'a\n'), shell('touch b.txt'), say('Done.')] });
  expect(['a.txt', 'b.txt'].filter((file) => existsSync(join(cwd, file)))).toEqual(['a.txt', 'b.txt']);
});

test("Claude Code with only the plugin is primed and guarded, and the guard knows the plugin's tools", async () => {
  const { agents, cwd, git, task } = await project(['claude'], null);
  const plugin = join(PROJECT, 'hooks');
  expect((await agents[0].exec('claude', ['plugin', 'validate', plugin], { cwd })).status).toBe(0);
  await git(['handoff', 'claim', 'app']);
  await git(['handoff', 'yield', '--next', 'Replace broken with fixed']);
  const server = 'plugin_git-handoff_handoff';
  const { requests, toolResults } = await agents[0].run({
    cwd,
    args: ['--plugin-dir', plugin, `--allowedTools=mcp__${server}`],
    script: [write('a.txt', 'a\n'), mcp(server, 'resume', { cwd }), write('b.txt', 'b\n'), say('Resumed.')],
  });
  expect(requests[0].text).toContain('Replace broken with fixed');
  expect(toolResults[0]).toContain('is handed off');
  expect([existsSync(join(cwd, 'b.txt')), (await task()).claim?.agent]).toEqual([true, 'claude']);
});

test('Claude Code may not remove a worktree that it has handed off', async () => {
  const { agents, cwd } = await project(['claude']);
  const { toolResults } = await agents[0].run({
    cwd,
    args: ['--allowedTools=EnterWorktree,ExitWorktree'],
    script: [
      tool('EnterWorktree', { name: 'side' }),
      shell('git handoff claim app'),
      write('half.txt', 'half\n'),
      shell('git handoff yield --to codex --next "Go on"'),
      tool('ExitWorktree', { action: 'remove', discard_changes: true }),
      say('Denied.'),
    ],
  });
  expect(toolResults[4]).toContain('is handed off');
  expect(existsSync(join(cwd, '.claude/worktrees/side/half.txt'))).toBe(true);
});

test('Pi shows no recover line for a failure that its retry mends', async () => {
  const { agents, cwd } = await project(['pi']);
  const script = [shell('git handoff claim app'), passingError(), say('Done.')];
  const { stderr, requests } = await agents[0].run({ cwd, script });
  expect([requests.length, stderr.includes('git handoff recover')]).toEqual([3, false]);
});

test('a task goes from Claude Code to Gemini CLI, which hits its limit, to OpenCode, and lands', async () => {
  const { agents, cwd: main, git, task } = await project(['claude', 'gemini', 'opencode']);
  const [claude, gemini, opencode] = agents;
  const cwd = join(main, '..', 'app');
  await git(['worktree', 'add', '-b', 'app', cwd]);
  await claude.run({
    cwd,
    script: [
      shell('git handoff claim app'),
      edit('app.txt', 'broken', 'third'),
      shell('git handoff yield --to gemini --next "Replace third with fixed"'),
      say('Handed over.'),
    ],
  });
  const second = await gemini.run({
    cwd,
    script: [shell('git handoff resume app'), edit('app.txt', 'third', 'half'), usageLimit()],
  });
  expect(second.requests[0].text).toContain('Replace third with fixed');
  expect((await task()).claim.agent).toBe('gemini');

  const third = await opencode.run({
    cwd,
    script: [
      ({ text }) => shell(/git handoff recover app --from gemini --source-stopped/.exec(text)[0]),
      shell('git handoff resume app --acknowledge-degraded'),
      edit('app.txt', 'half', 'fixed'),
      shell('git commit -am "Fix the app"'),
      shell('git handoff capture --required'),
      shell('git handoff submit'),
      say('Submitted.'),
    ],
  });
  expect((await task()).stage, third.toolResults.join('\n')).toBe('queued');
  await git(['handoff', 'land']);
  expect(await task()).toMatchObject({ state: 'done', stage: 'landed' });
  expect(await git(['show', 'main:app.txt'])).toBe('fixed\n');
  await git(['handoff', 'verify']);
});

test('under run, Claude Code hits its limit half-way through a chain, and Codex finishes from its files', async () => {
  const { agents, cwd, git } = await project(['claude', 'codex']);
  const [claude, codex] = agents;
  await git(['handoff', 'add', 'Say so', '--id', 'notes', '--after', 'app', '--require', 'grep fixed notes.txt']);
  for (const { name, home, bin, env } of agents) {
    // Each keeps its own HOME and its own mock. Claude Code gives the time of a reset only to a subscriber.
    const variables = Object.entries(env).map(
      ([key, value]) => `${key.replace('ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN')}='${value}'`,
    );
    const script = `#!/bin/sh\nunset ANTHROPIC_API_KEY\n${variables.join(' ')} exec '${bin}/${name}' "$@"\n`;
    writeFileSync(join(home, 'start'), script, { mode: 0o755 });
    for (const [key, value] of Object.entries({ type: name, command: join(home, 'start'), allowApiKey: 'true' }))
      await git(['config', `handoff.runner.${name}.${key}`, value]);
  }
  claude.model.play([edit('app.txt', 'broken', 'half'), usageLimit()]);
  codex.model.play([edit('app.txt', 'half', 'fixed'), say('Fixed it.'), shell('cp app.txt notes.txt'), say('Noted.')]);
  const words = ['handoff', 'run', '--agent', 'claude', '--agent', 'codex', '--attempts', '1', '--json'];
  const { stdout, stderr } = await claude.exec('git', words, { cwd, timeoutMs: 200_000 });
  expect(JSON.parse(stdout).data, stderr).toMatchObject({
    landed: ['app', 'notes'],
    agents: [
      { name: 'claude', runs: 1 },
      { name: 'codex', runs: 2, costUsd: null },
    ],
  });
  expect([await git(['show', 'main:notes.txt']), claude.model.faults, codex.model.faults]).toEqual(['fixed\n', [], []]);
});
