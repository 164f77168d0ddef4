// The pull request loop against a real Gitea, with a protected main and a second user.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { giteaHost } from '../support/forges/gitea.js';
import {
  AUTOMERGE,
  CHAIN,
  CHAIN_AGENT,
  expectChainLanded,
  onGitea,
  peopleFor,
  until,
  whileRunning,
} from '../support/pull-requests.js';
import { startGitea } from './gitea.js';

const SEED = Number(process.env.SEED ?? 1);
const KILLS = Number(process.env.KILLS ?? 4);
const OPTIONS = { timeout: 1_800_000 };
const PROTECTED = { settings: AUTOMERGE, rules: { approvals: 1, checks: ['ci', 'git-handoff'] } };

let gitea;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea?.stop());

test('a stack survives a squash below it', OPTIONS, async () => {
  const tasks = { lower: {}, upper: { after: ['lower'] } };
  const p = await onGitea(await giteaHost(gitea, 'stack'), tasks, { rules: { approvals: 1 } });
  // Both change one line, which a plain merge would take for a conflict after the squash.
  p.agent('bot', 'echo $T > shared; echo $T > $T');
  expect((await p.run({ push: true, stack: true })).landed).toEqual([]);
  const [lower, upper] = await p.host.pullRequests();
  expect([lower.base, upper.base]).toEqual(['main', lower.branch]);
  expect(upper.body).toContain(`stacked on #${lower.number}`);
  expect((await p.task('upper')).pullRequest.waitsFor).toBe('below');

  const squashed = await p.host.merge(lower.number, 'squash');
  expect((await p.run({ push: true, stack: true })).landed).toEqual(['lower']);
  const moved = await p.pullRequestOf('upper');
  expect(moved).toMatchObject({ number: upper.number, state: 'open', base: 'main' });
  expect(p.filesAt(moved.head)).toEqual({ lower: 'lower', upper: 'upper', shared: 'upper' });
  expect(p.outside.git('rev-parse', `${moved.head}^@`)).toBe(squashed);

  const merged = await p.host.merge(upper.number, 'squash');
  expect((await p.land()).landed).toEqual([{ task: 'upper', commit: merged }]);
  expect(p.runs()).toEqual(['bot lower', 'bot upper']);
});

test('a chain reaches main through failed CI, a review, a commit, a conflict and a squash', OPTIONS, async () => {
  const p = await onGitea(await giteaHost(gitea, 'chain'), CHAIN, PROTECTED);
  p.agent('bot', CHAIN_AGENT);
  await p.repo.rejects('target-refused', () => p.run());
  await whileRunning(p, { agents: ['bot:2'] }, peopleFor(p));
  await expectChainLanded(p);
  const starts = Object.keys(CHAIN).map((task) => p.runs().filter((line) => line === `bot ${task}`).length);
  expect(starts).toEqual([2, 2, 2, 2, 1, 1, 1]);
});

test(`so it does with two dispatchers that are killed at random (SEED=${SEED})`, OPTIONS, async () => {
  const p = await onGitea(await giteaHost(gitea, 'kills'), CHAIN, PROTECTED);
  let isOver = false;
  let kills = 0;
  const children = new Set();
  onTestFinished(() => {
    isOver = true;
    for (const child of children) child.kill('SIGKILL');
  });
  /** Each life but the last ends some moments after a random line of its narration. */
  const dispatch = async (clone, seed) => {
    let state = seed;
    const random = (below) => {
      state = (state * 48271) % 2147483647;
      return state % below;
    };
    p.agent('bot', CHAIN_AGENT, clone);
    for (let life = 0; !isOver; life++) {
      let linesLeft = life < KILLS ? 3 + random(9) : -1;
      const delayMs = random(900);
      const running = clone.run('run', '--agent', 'bot', '--push', '--wait', '--attempts', '6');
      children.add(running.child);
      const onOutput = async (chunk) => {
        p.events.push(`${seed}: ${String(chunk).trim()}`);
        if (--linesLeft !== 0) return;
        await sleep(delayMs);
        running.child.kill('SIGKILL');
        kills++;
      };
      for (const stream of [running.child.stdout, running.child.stderr]) stream.on('data', onOutput);
      const { signal, stderr } = await running;
      children.delete(running.child);
      if (!isOver) expect(signal, stderr).toBe('SIGKILL');
    }
  };
  const dispatchers = Promise.all([dispatch(p.repo, 7919 * SEED), dispatch(p.b, 104_729 * SEED)]);
  await Promise.race([dispatchers, until(p, peopleFor(p))]);
  isOver = true;
  for (const child of children) child.kill('SIGTERM');
  await dispatchers;
  await handoff.sync(p.person);
  await expectChainLanded(p);
  expect(kills).toBeGreaterThanOrEqual(KILLS);
});
