// `tail` beside a run, in the run's clone and in another.
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { fleet } from '../support/agents.js';
import { everyObject, noise, TOKEN } from '../support/privacy.js';
import { eventually } from '../support/processes.js';

const DRIVES_A_TERMINAL = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/u;

test('it follows a task through set-up, attempts, checks and review, and nothing printed drives a terminal', async () => {
  const check = 'echo checking; until test -e "$GATE" -o ! -e one; do sleep 0.05; done; test ! -e red\n';
  const settings = ['setup = echo installing', 'require = sh slow.sh'];
  const p = await fleet({ one: {} }, { settings, files: { 'slow.sh': check } });
  const secret = noise(24);
  const repo = p.repo.withEnv({ GATE: `${p.folder}/checked`, SERVICE_TOKEN: secret });
  const tricks = String.raw`\033[2J\033]0;title\007a\rb\010\302\233A\342\200\256z`;
  p.agent(
    'bot',
    `echo "try $N with $SERVICE_TOKEN"; printf '${tricks}\\n' >&2; printf '${tricks}\\n'; pause go
     case $N in 1) exit 3;; 2) touch one red;; 3) rm red;; esac`,
  );
  p.agent('critic', "echo 'Verdict: approve'");
  const running = repo.run('run', '--agent', 'bot', '--reviewer', 'critic');
  const textNow = async () => (await handoff.tail(p.person, { task: 'one' })).text;
  await eventually(textNow).toMatch(/Attempt 1, by bot\n.*try 1 with \$SERVICE_TOKEN\n.*It is still running/s);
  await eventually(async () => (await repo.run('status')).stdout).toContain('ago');
  const status = await repo.run('status');
  const following = repo.run('tail', 'one', '--follow', '--all');
  p.open('go');
  await eventually(textNow).toMatch(/Attempt 2.*Check: sh slow.sh, on main \+ one\n {2}checking\nIt is still running/s);
  p.open('checked');

  const [ran, followed] = await Promise.all([running, following]);
  expect([ran.status, followed.status], ran.stderr).toEqual([0, 0]);
  const headings = followed.stdout.match(/(?<=^\d\d:\d\d:\d\d {2})(Attempt|Review).*/gm);
  expect(headings).toEqual(['Attempt 1, by bot', 'Attempt 2, by bot', 'Attempt 3, by bot', 'Review, by critic']);
  expect(followed.stdout).toMatch(
    /Set-up: echo installing\n {2}installing\n.*status 3.*status 1.*'one' has landed\.\n$/s,
  );
  const latest = await repo.ok('tail', 'one');
  expect(latest.text.match(/try \d/g)).toEqual(['try 3']);
  for (const text of [followed.stdout, latest.text, ran.stdout, ran.stderr, status.stdout]) {
    expect(text).not.toMatch(DRIVES_A_TERMINAL);
    expect(text).not.toContain(secret);
  }
});

test('another machine sees only what --share-logs has shared, and no secret', async () => {
  const p = await fleet({ kept: {}, shared: {}, leaky: {} }, { shared: true });
  p.agent('bot', `echo "thinking about $T" >&2; test $T = leaky && echo ${TOKEN} >&2; touch $T; echo Done`);
  await p.run({ tasks: ['kept'] });
  await p.run({ shareLogs: true });
  const other = await p.b.connect();
  const textOf = async (task) => (await handoff.tail(other, { task })).text;

  expect(await textOf('shared')).toMatch(/Attempt 1, by bot on \S+\n {2}thinking about shared\n {2}Done\nIt finished/);
  expect(await textOf('kept')).toMatch(/^bot worked on 'kept' on .*--share-logs/);
  expect(await textOf('leaky')).toContain('it looks as if it holds a secret');
  expect(p.events).toContain('leaky: the log of bot stays on this machine: it looks as if it holds a secret');
  expect(everyObject(p.remote).match(/thinking about \w+|ghp_/g)).toEqual(['thinking about shared']);
  expect(p.repo.git('log', '-p', 'refs/handoff/ledger')).not.toContain('thinking about');
  expect((await handoff.tail(p.person, { task: 'shared' })).logs[0]).toMatchObject({ machine: null });
  expect(await handoff.verify(other)).toMatchObject({ valid: true });
});
