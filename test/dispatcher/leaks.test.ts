// What an agent prints, and the values of secret variables, stay on the machine that ran it.
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { SecretVariables } from '../../lib/workspace/secret-variables.js';
import { fleet } from '../support/agents.js';
import { project } from '../support/landing.js';

// Made up, and of no shape that gives them away.
const TOKEN = 'plum7Quartz4Lantern9';
const DENIED_KEY = 'fern3Copper8Harbour5';
const SECRETS = { DEPLOY_TOKEN: TOKEN, SHOP_API_KEY: DENIED_KEY };

const everythingIn = (place) => place.git('cat-file', '--batch-all-objects', '--batch');

test("a crashed agent's words reach its next brief, and no secret reaches the remote", async () => {
  const p = await fleet({ a: {} }, { shared: true });
  p.agent(
    'bot',
    `if [ $N = 1 ]; then echo "bad row of a customer, with $DEPLOY_TOKEN" >&2; exit 3; fi
    echo "key: \${SHOP_API_KEY:-withheld}" > "$S/key"
    git handoff note a --allow-secret "I found ${DENIED_KEY}" 2> "$S/refusal"
    echo a > a
    echo "Deployed with $DEPLOY_TOKEN and ${DENIED_KEY}."`,
  );
  expect((await p.run({}, { clone: p.repo.withEnv(SECRETS) })).landed).toHaveLength(1);
  await handoff.sync(p.person);

  expect(p.prompt('a', 2)).toContain('bad row of a customer, with $DEPLOY_TOKEN');
  expect(p.read('key')).toBe('key: withheld\n');
  expect(p.read('refusal')).toContain('the value of $SHOP_API_KEY');
  expect(p.remote.git('log', '-1', '--format=%b', 'main')).toContain('Deployed with $DEPLOY_TOKEN and $SHOP_API_KEY.');
  const pushed = everythingIn(p.remote);
  expect(pushed).toContain('Attempt 1 fell short: it exited with status 3');
  expect(['bad row', TOKEN, DENIED_KEY].filter((text) => pushed.includes(text))).toEqual([]);
  expect(p.events.join('\n')).not.toContain(TOKEN);
});

/** The worker as an agent that we started, which knows the secrets only by their digests. */
const agentIn = (p) => p.desk.withEnv(new SecretVariables(SECRETS).forChild()).connect('claude');

test.each([true, false])('with shared=%s, an agent cannot submit a value in any part of a commit', async (shared) => {
  const p = await project([], { shared });
  await p.start('a');
  const agent = await agentIn(p);
  const oid = 'ab'.repeat(32);
  p.repo.write(`.git/lfs/objects/ab/ab/${oid}`, `token ${TOKEN}`);
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize 26\n`;
  for (const [file, content, message, where] of [
    ['a', 'a', `Use ${TOKEN}`, 'the message of commit'],
    ['a', TOKEN, 'Work', "'a'"],
    [`${TOKEN}.txt`, 'A project\n', 'Work', 'the name of a file'],
    ['large.bin', pointer, 'Work', "'large.bin'"],
  ]) {
    p.desk.git('reset', '-q', '--hard', 'main');
    p.desk.write(file, content);
    p.desk.commit(message);
    const error = await p.desk.rejects('likely-secret', () => handoff.submit(agent, { task: 'a', allowSecret: true }));
    expect(error.message).toContain(where);
    expect(error.message).not.toContain(TOKEN);
  }
});

test("a value in a branch's name, a changed path or a report is not pushed", async () => {
  const p = await project([], { shared: true });
  await p.start('a', { a: 'a' });
  p.desk.git('switch', '-q', '-c', `fix-${TOKEN}`);
  const agent = await agentIn(p);
  p.desk.write(`${TOKEN}.log`, 'litter');
  await handoff.capture(agent, { task: 'a', command: ['ls'], share: true });
  await handoff.yieldTask(agent, { task: 'a', reason: 'Pause' });
  await handoff.resume(agent, { task: 'a', acknowledge: ['degraded'] });
  p.desk.git('clean', '-qf');
  await handoff.capture(agent, { task: 'a', command: ['true'] });
  await handoff.submit(agent, { task: 'a', push: true });
  await handoff.sync(agent);
  expect(p.remote.git('branch', '--format=%(refname:short)').split('\n')).toEqual(['main', 'task/a']);
  expect(everythingIn(p.remote)).toContain('"branch":"$DEPLOY_TOKEN"');
  expect(everythingIn(p.remote)).not.toContain(TOKEN);
});

test('a person can still say that a value is no secret', async () => {
  const p = await project();
  await p.start('a');
  const person = await p.repo.withEnv(SECRETS).connect('person');
  await handoff.note(person, { task: 'a', text: `It is ${TOKEN}`, allowSecret: true });
  expect(everythingIn(p.repo)).toContain(`It is ${TOKEN}`);
});
