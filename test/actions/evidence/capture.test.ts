import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { PROGRAM } from '../../support/sandbox.js';
import { claimedTask } from '../../support/scenes.js';

const sh = (line) => ['sh', '-c', line];
const bytesOf = async (context, { sha256 }) => (await handoff.cat(context, { sha256 })).content;

test('binary, unterminated output reaches the user and the store byte for byte', async () => {
  const { repo } = await claimedTask();
  const bytes = Buffer.from([...Array(256).keys(), 0xff, 0xfe, 13, 10, 0xc3]);
  repo.write('.gitattributes', '* text eol=crlf\n');
  repo.write('data', bytes);
  const run = await repo.run('capture', '--as', 'claude', '--', 'cat', 'data');
  const sha256 = createHash('sha256').update(bytes).digest('hex');
  expect(run).toMatchObject({ status: 0, bytes, stderr: expect.stringContaining(sha256.slice(0, 12)) });
  expect((await repo.run('cat', sha256)).bytes).toEqual(bytes);
});

test('both streams are kept in order, with the status, the duration and both fingerprints', async () => {
  const { repo, claude } = await claimedTask();
  const { report } = await handoff.capture(claude, { command: sh('echo 1; echo 2 >&2; printf 3; touch new; exit 5') });
  expect(report).toMatchObject({
    exitStatus: 5,
    signal: null,
    passed: false,
    bytes: 5,
    durationMs: expect.any(Number),
  });
  expect(String(await bytesOf(claude, report))).toBe('1\n2\n3');
  const { body } = (await handoff.log(claude)).entries.at(-1);
  expect(body.before).toMatchObject({ content: repo.git('rev-parse', 'HEAD^{tree}'), dirty: false, branch: 'main' });
  expect(body.after).toMatchObject({ head: repo.git('rev-parse', 'HEAD'), dirty: true });
});

test('each capture is its own envelope, even when its bytes repeat or there are none', async () => {
  const { claude } = await claimedTask();
  await handoff.capture(claude, { command: ['true'] });
  const { task, report } = await handoff.capture(claude, { command: ['true'] });
  expect(new Set(task.evidence.map(({ envelope }) => envelope)).size).toBe(2);
  expect(await bytesOf(claude, report)).toHaveLength(0);
});

test('a signal, a timeout and output that cannot be passed on are no pass', async () => {
  const { claude } = await claimedTask();
  const killed = await handoff.capture(claude, { command: sh('kill -9 $$') });
  expect(killed.report).toMatchObject({ passed: false, signal: 'SIGKILL', exitStatus: null });

  const slow = await handoff.capture(claude, { command: sh('trap "exit 0" TERM; sleep 600 & wait'), timeoutMs: 200 });
  expect(slow.report).toMatchObject({ passed: false, outcome: 'timed out' });

  const onOutput = () => {
    throw new Error('no space left');
  };
  const unseen = await handoff.capture(claude, { command: ['echo', 'hello'] }, { onOutput });
  expect(unseen.report).toMatchObject({ passed: false, outcome: 'output incomplete', bytes: 6 });
});

test('output streams while the command runs, and Ctrl+C is no pass even if the command exits 0', async () => {
  const { repo } = await claimedTask();
  const script = "process.on('SIGINT', () => process.exit(0)); console.log('started'); setInterval(() => {}, 1000)";
  const run = repo.run('capture', '--json', '--as', 'claude', '--', 'node', '-e', script);
  await once(run.child.stderr, 'data');
  run.child.kill('SIGINT');
  const { status, stdout } = await run;
  expect(status).toBe(1);
  expect(JSON.parse(stdout).data.report).toMatchObject({
    passed: false,
    outcome: 'interrupted',
    exitStatus: 0,
    bytes: 8,
  });
});

test('output past 64 MiB is an overflow, and so large a report stays private', async () => {
  const { repo } = await claimedTask();
  const line = `git handoff capture --as claude --json -- head -c ${2 ** 26 + 1} /dev/zero 2>/dev/null`;
  const { status, stdout } = await repo.exec('sh', ['-c', line]);
  expect(status).toBe(1);
  expect(JSON.parse(stdout).data.report).toMatchObject({
    passed: false,
    outcome: 'overflowed',
    bytes: 2 ** 26,
    withheld: 'size',
  });
});

test('a report that cannot be stored is not recorded', async () => {
  const { repo, claude } = await claimedTask();
  repo.write('.git/handoff/reports', 'a file where the folder belongs');
  await repo.rejects('storage-failed', () => handoff.capture(claude, { command: ['true'], private: true }));
});

test('if the claim is lost during the run, the output is kept and counts for nothing', async () => {
  const { repo, claude } = await claimedTask();
  const takeover = ['node', PROGRAM, 'claim', 'login', '--as', 'claude', '--takeover', '--reason', 'Restarted'];
  await handoff.edit(claude, { require: [takeover.map((word) => `'${word}'`).join(' ')] });
  const error = await handoff.capture(claude, { command: takeover }).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: 'claim-lost', data: { report: { exitStatus: 0, claim: null } } });
  expect(String(await bytesOf(claude, error.data.report))).toContain("Claimed 'login'");
  const refusal = await repo.rejects('evidence-missing', () => handoff.done(claude));
  expect(refusal.data.unmet).toMatchObject([{ why: 'not-run' }]);
});

test('nothing runs for one who is not the holder, and a missing program records nothing', async () => {
  const { repo, claude, codex } = await claimedTask();
  await repo.rejects('not-holder', () => handoff.capture(codex, { task: 'login', command: ['touch', 'ran'] }));
  expect(repo.git('status', '--porcelain')).toBe('');
  await repo.rejects('cannot-run', () => handoff.capture(claude, { command: ['no-such-program'] }));
});
