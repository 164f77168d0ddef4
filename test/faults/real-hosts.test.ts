// Landing directly at a host with rules of its own, for a user with a passphrase and a signing key.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fleet } from '../support/agents.js';
import { project } from '../support/landing.js';

/** Refuses a push to `refs` whose tip has the file `bad`. */
const refuseBad = (p, answer, refs = 'refs/heads/main') =>
  p.remote.write(
    'hooks/pre-receive',
    `#!/bin/sh
while read -r old new ref; do
  case $ref in ${refs}) if git cat-file -e $new:bad 2>/dev/null; then printf '${answer}'; exit 1; fi;; esac
done
`,
    0o755,
  );

test.each([
  [
    'names the file',
    'Rules were broken\\n\\nSee the rules\\n\\n- A rule\\n- Another\\n\\n  path: bad:1\\n',
    'path: bad:1',
  ],
  ['says nothing', '', 'hook declined'],
])('a change that the host refuses goes back alone, where the host %s', async (_, answer, said) => {
  const p = await project([], { shared: true });
  for (const name of ['bad', 'good', 'fine']) await p.submitted(name, { [name]: '' });
  refuseBad(p, answer);
  const { returned, stopped } = await p.land();
  expect([p.files(), stopped]).toEqual([['fine', 'good'], null]);
  expect(returned).toMatchObject([{ task: 'bad', why: 'failed', detail: expect.stringContaining(said) }]);
});

test('a host that refuses every change without a word sends none back', async () => {
  const p = await project([], { shared: true });
  for (const name of ['one', 'two']) await p.submitted(name, { [name]: '' });
  p.remote.write('hooks/update', '#!/bin/sh\ntest "$1" != refs/heads/main\n', 0o755);
  await p.landFails('target-refused');
  expect(await p.stages('one', 'two')).toEqual(['queued', 'queued']);
});

test("the project's pre-push hook keeps the queue if it refuses all, and else sends back what it refuses", async () => {
  const p = await project([], { shared: true });
  for (const name of ['good', 'bad']) await p.submitted(name, { [name]: '' });
  const hook = (script) => p.repo.write('.git/hooks/pre-push', `#!/bin/sh\n${script}\n`, 0o755);
  hook('exit 1');
  await p.landFails('target-refused');
  expect(await p.stages('good', 'bad')).toEqual(['queued', 'queued']);
  // The target as it stands does not meet this rule.
  hook('test -e good && test ! -e bad');
  expect([(await p.land()).returned.map(({ task }) => task), p.files()]).toEqual([['bad'], ['good']]);
});

test('work that the host will not take even as a submission goes back to its worker', async () => {
  const p = await fleet({ one: {} }, { shared: true });
  refuseBad(p, 'File name bad was prohibited', '*');
  p.agent('bot', 'if test $N = 1; then touch bad; else rm bad; fi; touch one');
  expect([(await p.run()).landed, p.files()], p.events.join('\n')).toEqual([['one'], ['one']]);
  expect(p.prompt('one', 2)).toContain('File name bad was prohibited');
});

test("a pull request's commits are signed, the agent's own too, and keep their messages", async () => {
  const p = await fleet({ one: {} }, { shared: true });
  const key = join(p.folder, 'key');
  await p.repo.exec('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  for (const [name, value] of Object.entries({ 'gpg.format': 'ssh', 'user.signingKey': key, 'commit.gpgSign': 'true' }))
    p.repo.git('config', name, value);
  p.agent('bot', 'touch one; git add .; git commit -q --no-gpg-sign -m "Add one"; touch two');
  await p.run({ push: true });
  const { pushed, commit } = (await p.task('one')).submission;
  const log = p.remote.git('log', '--format=raw', `main..${pushed}`);
  expect([p.remote.git('rev-parse', pushed), log.match(/^gpgsig /gm)?.length]).toEqual([commit, 2]);
  expect(log).toContain('Add one');
});

test.skipIf(process.platform !== 'linux')('land can ask at the terminal, as ssh does for a passphrase', async () => {
  const p = await project([], { shared: true });
  await p.submitted('one', { one: '' });
  const asks = join(p.repo.box.path, 'asks');
  p.repo.write('../asks', '#!/bin/sh\necho Passphrase: > /dev/tty && exec git "$@"\n', 0o755);
  for (const side of ['upload', 'receive']) p.repo.git('config', `remote.origin.${side}pack`, `'${asks}' ${side}-pack`);
  const { stdout } = await p.repo.exec('script', ['-qec', 'git handoff land', '/dev/null']);
  expect(p.files(), stdout).toEqual(['one']);
});
