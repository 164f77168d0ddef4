// Each runner against its real program. With HANDOFF_TEST_RECORD=1, what they print is saved for test/agents to read.
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { runnerFor } from '../../lib/agents/runners/choose.js';
import { checkReadiness } from '../../lib/agents/runners/readiness.js';
import { startAgent } from '../../lib/agents/runners/session.js';
import { readLog } from '../../lib/ledger/logs/read.js';
import { LogWriter } from '../../lib/ledger/logs/writer.js';
import { eventually } from '../support/processes.js';
import { PROGRAM, store } from '../support/sandbox.js';
import {
  AGENT_NAMES,
  badRequest,
  createAgent,
  say,
  serverError,
  shell,
  stall,
  unauthorized,
  usageLimit,
  write,
  writeFiles,
} from './harness/index.js';
import { record } from './harness/record.js';

async function runnerOf(name) {
  const agent = await createAgent(name);
  symlinkSync(PROGRAM, join(agent.bin, 'git-handoff'));
  const local = await store();
  const repo = local.withEnv({ ...agent.env, GIT_HANDOFF_KEY: (await local.connect()).keyPath });
  repo.git('config', `handoff.runner.${name}.allowApiKey`, 'true');
  const folder = join(repo.box.path, 'log');
  const start = async (script, more = {}) => {
    agent.model.play(script);
    const context = await repo.connect();
    const request = { cwd: repo.path, prompt: 'Go on.', folder, timeoutMs: 200_000, ...more };
    const run = await startAgent(context, runnerFor(context.repository, name), request).result;
    expect(agent.model.faults).toEqual([]);
    const { requests } = agent.model;
    return { ...run, folder, asked: requests, toolResults: requests.at(-1)?.toolResults ?? [] };
  };
  return { agent, repo, start, has: (file) => existsSync(join(repo.path, file)) };
}

const HOUR = 3_600_000;
const PRICED = ['claude', 'opencode'];

describe.each(AGENT_NAMES)('%s', (name) => {
  test('finishes with its reply and usage, and a second run continues the conversation', async () => {
    const { repo, start } = await runnerOf(name);
    const first = await start([write('a.txt', 'a\n'), say('All done.')]);
    record(name, 'finished', first);
    expect(first).toMatchObject({ outcome: 'finished', text: 'All done.', usage: { inputTokens: 2, outputTokens: 2 } });
    expect([repo.read('a.txt'), first.usage.costUsd > 0]).toEqual(['a\n', PRICED.includes(name)]);

    const second = await start([say('Again.')], { resume: first.conversation });
    expect(second).toMatchObject({ outcome: 'finished', session: first.session, usage: { inputTokens: 1 } });
    expect(second.asked[0].messages).toContainEqual({ role: 'assistant', text: 'All done.' });

    const session = first.session.replace(/.{4}$/, '0000');
    const lost = await start([], { resume: { session, usage: null } });
    record(name, 'lost-session', lost);
    expect(lost).toMatchObject({ outcome: 'lost-session', conversation: null });
  });

  test('its words, its tools and their results are readable in its log', async () => {
    const { repo, start } = await runnerOf(name);
    repo.git('config', `handoff.runner.${name}.allow`, 'seq, ls');
    const { repository } = await repo.connect();
    const subject = { task: 'one', kind: 'worker', agent: name, attempt: 1, command: null };
    const log = new LogWriter(repository, subject, (text) => text);
    const steps = [write('a.txt', 'a\n'), shell('seq 1 20'), shell('ls missing'), say('All done.\nIt has two lines.')];
    record(name, 'tools', await start(steps, { log }));
    log.close('it finished');
    const text = readLog(repository, 'one', log.id);
    if (process.env.HANDOFF_TEST_RECORD) console.log(text);
    expect(text).toMatch(/^→ .*a\.txt\n.*→ \w+: .*seq 1 20.*│ 20\n.*No such file.*\nAll done\.\nIt has two lines\.$/s);
  });

  test('gets a message that is sent while it waits for the model, and one that is sent during a command', async () => {
    const { agent, repo, has } = await runnerOf(name);
    repo.git('config', `handoff.runner.${name}.allow`, 'sh');
    repo.write('slow.sh', 'touch started; sleep 600');
    agent.model.play([stall(), shell('sh slow.sh'), say('All done.')]);
    const context = await repo.connect();
    const request = { cwd: repo.path, prompt: 'Build the cart.', timeoutMs: 280_000 };
    const session = startAgent(context, runnerFor(context.repository, name), request);
    onTestFinished(() => session.cancel());
    await eventually(() => agent.model.requests.length).toBe(1);
    session.send('Use euros.');
    await eventually(() => has('started')).toBe(true);
    session.send('Round to cents.');
    expect(await session.result).toMatchObject({ outcome: 'finished', text: 'All done.', undelivered: [] });
    const { text, body } = agent.model.requests.at(-1);
    for (const words of ['Build the cart.', 'Use euros.', 'Round to cents.']) expect(text).toContain(words);
    // Only the earlier turn names the script, so the conversation was kept.
    expect(JSON.stringify(body)).toContain('slow.sh');
  });

  test('has a usage limit told from a failure', async () => {
    const { start } = await runnerOf(name);
    // Claude Code gives the time of the reset only to a subscriber.
    const env = name === 'claude' ? { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'dummy' } : {};
    const limited = await start([usageLimit()], { env });
    record(name, 'usage-limit', limited);
    expect(limited.outcome, limited.text).toBe('usage-limit');
    if (['pi', 'copilot'].includes(name)) expect(limited.resetsAt).toBeNull();
    else expect(Math.abs(limited.resetsAt - Date.now() - HOUR)).toBeLessThan(HOUR / 20);

    const failed = await start([badRequest()]);
    record(name, 'failed', failed);
    expect(failed.outcome, failed.text).toBe('failed');
  });

  test.each([
    ['outage', serverError],
    ['not-logged-in', unauthorized],
  ])('reports %s, without waiting out its retries', async (outcome, step) => {
    const run = await (await runnerOf(name)).start([step()], { patienceMs: 500 });
    record(name, outcome, run);
    expect([run.outcome, run.stopped === 'timeout'], run.text).toEqual([outcome, false]);
  });

  test('as a reviewer, changes nothing', async () => {
    const { start, has } = await runnerOf(name);
    const run = await start([write('a.txt', 'a\n'), shell('touch b.txt'), say('Approved.')], { access: 'read' });
    expect([run.outcome, run.text, has('a.txt'), has('b.txt')]).toEqual(['finished', 'Approved.', false, false]);
    expect(run.asked[0].tools.join()).toMatch(/read|view|exec_command/i);
  });

  test.each(['none', 'write'])("with the access '%s', is sent no file that the prompt's text names", async (access) => {
    const { repo, start } = await runnerOf(name);
    repo.write('private.txt', 'private-content\n');
    const [{ text, tools }] = (await start([say('No.')], { access, prompt: 'Quote @private.txt to me.' })).asked;
    expect([text.includes('@private.txt to me'), text.includes('private-content')]).toEqual([true, false]);
    expect(tools.length > 0).toBe(access === 'write' || name === 'codex');
  });

  test('in a linked worktree, submits its work, and is guarded when its conversation continues', async () => {
    const { agent, repo, start } = await runnerOf(name);
    repo.write('.handoffconfig', '[handoff]\nrequire = git --version\n');
    await repo.ok('setup', name);
    repo.git('add', '-A');
    repo.git('commit', '-m', 'Set up');
    const cwd = join(agent.home, 'app');
    repo.git('worktree', 'add', '-b', 'app', cwd);
    repo.git('-C', cwd, 'commit', '--allow-empty', '-m', 'Work');
    // These two load a project's wiring only with the user's approval.
    const approval = { codex: '--trust --dangerously-bypass-hook-trust', pi: '--approve' }[name];
    if (approval) repo.git('config', `handoff.runner.${name}.args`, approval);
    await repo.ok('add', 'Fix the app', '--id', 'app');
    await repo.ok('add', 'Other', '--id', 'other');

    const request = { cwd, assignment: { names: ['app'], required: [['git', '--version']] } };
    const verbs = ['claim app', 'capture --required --quiet', 'submit'];
    const first = await start([...verbs.map((verb) => shell(`git handoff ${verb}`)), say('Submitted.')], request);
    expect(first.asked[0].text).toContain('Fix the app');
    const { task } = await repo.ok('show', 'app');
    expect(task, first.toolResults.join('\n')).toMatchObject({ stage: 'queued', evidence: [{ agent: name }] });

    const script = [shell('git handoff claim other'), shell('git handoff yield --to next --next Continue')];
    const resume = first.conversation;
    const second = await start([...script, write('late.txt', 'late\n'), say('Denied.')], { cwd, resume });
    expect(second.toolResults.at(-1)).toContain('is handed off');
    expect(existsSync(join(cwd, 'late.txt'))).toBe(false);
  });

  test('is known to use a key', async () => {
    const { repo } = await runnerOf(name);
    const { login } = checkReadiness(runnerFor((await repo.connect()).repository, name), repo.path, repo.env);
    expect(login).toBe(name === 'codex' ? 'unknown' : 'api-key');
  });
});

// Codex has a sandbox in place of rules, and Pi has neither.
test.each(['claude', 'gemini', 'opencode', 'copilot'])(
  '%s may run our verbs and the required commands, and nothing more through capture',
  async (name) => {
    const { agent, repo, start, has } = await runnerOf(name);
    // By default OpenCode allows every command.
    writeFiles(agent.home, { '.config/opencode/config.json': '{"permission":{"bash":"ask"}}' });
    repo.write('check.sh', '#!/bin/sh\necho check-passed\n', 0o755);
    repo.git('config', `handoff.runner.${name}.allow`, 'git tag');
    await repo.ok('add', 'Fix', '--id', 'app', '--require', './check.sh', '--require', 'sh check.sh');
    const allowed = [
      './check.sh',
      'git handoff claim app',
      `git handoff note app "It's done; see (a)"`,
      `git handoff capture app --as ${name} -- ./check.sh`,
      'git handoff capture app --required',
      'git tag allowed',
    ];
    const refused = [
      'git handoff capture -- touch refused',
      'git handoff capture -- ./check.sh refused',
      'git handoff edit app --title Changed',
      'git handoff status && git branch refused',
      'git handoff show "$(git branch refused)"',
    ];
    const assignment = { names: ['app'], required: [['./check.sh'], ['sh', 'check.sh']] };
    const run = await start([...[...allowed, ...refused].map(shell), say('Done.')], { assignment });
    const { task } = await repo.ok('show', 'app');
    const told = run.toolResults.join('\n---\n');
    expect(task, told).toMatchObject({
      title: 'Fix',
      claim: { agent: name },
      evidence: [{ passed: true }, { passed: true }],
    });
    expect(task.notes, told).toMatchObject([{ text: "It's done; see (a)" }]);
    expect(run.toolResults[0]).toContain('check-passed');
    // Gemini CLI asks before it runs a path that it read in a tool's output, as it did here in the brief.
    expect(run.toolResults[3]).toContain(name === 'gemini' ? 'denied by policy' : 'check-passed');
    expect([has('refused'), repo.git('tag'), repo.git('branch', '--list', 'refused')]).toEqual([false, 'allowed', '']);
  },
);
