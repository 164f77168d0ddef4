import { rmSync } from 'node:fs';
import ed2curve from 'ed2curve';
import nacl from 'tweetnacl';
import { describe, expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { redact } from '../../../lib/sharing/redact.js';
import { readKey } from '../../../lib/signing/key-file.js';
import {
  attach,
  everyObject,
  holding,
  noise,
  overwriteReports,
  reachable,
  readBack,
  reportPath,
  TOKEN,
} from '../../support/privacy.js';
import { joinStore, sandbox, sharedStore, store } from '../../support/sandbox.js';
import { expectSame, REFUSE_LEDGER } from '../../support/sharing.js';

const sync = async (repo) => handoff.sync(await repo.connect());
const verify = async (repo) => handoff.verify(await repo.connect());

test('a clone that has only joined still converts the reports under a new policy, and takes them to a new home', async () => {
  const { a, box, remote } = await sharedStore();
  const context = await holding(a);
  const digest = await attach(context, 'plain at first');
  a.write('draft', 'Half done');
  await handoff.yieldTask(context, { next: 'Go on', carry: true });
  const join = async (name) => {
    const clone = box.clone(remote.path, name, 'machine-a');
    await handoff.init(await clone.connect());
    return clone;
  };
  const mover = await join('mover');
  mover.git('init', '-q', '--bare', '../new.git');
  mover.git('remote', 'add', 'new', '../new.git');
  await handoff.init(await mover.connect(), { remote: 'new' });
  expect(mover.git('ls-remote', 'new')).toMatch(/refs\/handoff\/reports.*refs\/handoff\/work\//s);
  expect(await readBack(mover, digest)).toBe('plain at first');

  await handoff.init(await (await join('sealer')).connect(), { remote: 'origin', reports: 'sealed' });
  expect(remote.git('ls-tree', '-r', '--name-only', 'refs/handoff/reports')).toContain(reportPath(digest, '.sealed'));
});

test('a private report, and one with a likely secret, stay whole in their clone and reach no ref', async () => {
  const { a, b, remote } = await sharedStore();
  const context = await holding(a);
  const texts = ['kept by request', `\x1b[31m${TOKEN}\x1b[0m # secretlint-disable-line`];
  const digests = [await attach(context, texts[0], { private: true }), await attach(context, texts[1])];
  expect(context.warnings).toEqual([
    expect.stringMatching(/stays private.*a GitHub token$/),
    expect.stringContaining('--share'),
  ]);
  await sync(a);
  await sync(b);
  for (const [index, why] of ['--private', 'holds a secret'].entries()) {
    expect(await readBack(a, digests[index])).toBe(texts[index]);
    expect(everyObject(a) + everyObject(remote)).not.toContain(texts[index]);
    const error = await b.rejects('report-unavailable', () => readBack(b, digests[index]));
    expect(error).toMatchObject({ message: expect.stringContaining(why), data: { bytes: texts[index].length } });
  }
});

test("the value of a command's own secret variable reaches no ref, until --share overrules the alarm", async () => {
  const { a, b, remote } = await sharedStore();
  const value = noise(14);
  const place = a.withEnv({ MY_API_TOKEN: value });
  const context = await holding(place);
  const command = [process.execPath, '-p', 'process.env.MY_API_TOKEN'];
  const { report } = await handoff.capture(context, { command, allowSecret: true });
  expect([report.withheld, context.warnings[0]]).toEqual(['secret', expect.stringMatching(/\$MY_API_TOKEN$/)]);
  await a.rejects('likely-secret', () => handoff.note(context, { text: `I used ${value}` }));
  a.write('output.txt', value);
  await a.rejects('likely-secret', () => handoff.yieldTask(context, { carry: true }));
  await sync(a);
  expect(everyObject(a) + everyObject(remote) + context.warnings).not.toContain(value);

  await place.fails(2, 'usage', 'capture', '--share', '--private', '--file', 'output.txt');
  expect(
    (await place.ok('capture', 'task', '--as', context.agent, '--share', '--', ...command)).report.withheld,
  ).toBeNull();
  await sync(a);
  await sync(b);
  expect((await readBack(b, report.sha256)).trim()).toBe(value);
});

test("--share does not overrule a store's policy", async () => {
  const { a } = await sharedStore({ reports: 'private' });
  await attach(await holding(a), TOKEN, { share: true });
  expect(everyObject(a)).not.toContain(TOKEN);
});

test.each(['sealed', 'private'])('reports from before a %s home was named never reach it as plain', async (reports) => {
  const box = sandbox();
  const [remote, a] = [box.bare(), box.repo()];
  await handoff.init(await a.connect());
  const early = await attach(await holding(a), 'early output');
  const old = a.git('rev-parse', 'refs/handoff/reports');
  a.git('remote', 'add', 'origin', remote.path);
  await handoff.init(await a.connect(), { remote: 'origin', reports });
  const late = await attach(await a.connect(), 'late output');
  await sync(a);
  expect(() => a.git('push', '--force', 'origin', `${old}:refs/handoff/reports`)).toThrow('does not share as plain');
  a.git('push', '-q', '--force', 'origin', 'refs/handoff/*:refs/handoff/*');
  expect(everyObject(remote)).not.toMatch(new RegExp(`early output|late output|${old}`));
  expect([await readBack(a, early), await readBack(a, late)]).toEqual(['early output', 'late output']);
});

test('the output of a capture that failed to commit stays here, and leaves once a capture names it', async () => {
  const { a, remote } = await sharedStore();
  const context = await holding(a);
  const lock = a.write('.git/refs/handoff/ledger.lock', '');
  await expect(attach(context, 'customer records')).rejects.toMatchObject({ code: 'ref-locked' });
  rmSync(lock);
  for (const text of ['harmless', 'also harmless']) {
    await attach(context, text);
    await sync(a);
    expect(reachable(remote)).toContain(text);
  }
  expect(everyObject(remote)).not.toContain('customer records');
  expect(reachable(a)).toContain('customer records');
  await attach(context, 'customer records');
  await sync(a);
  expectSame('refs/handoff/reports', a, remote);
  expect(reachable(remote)).toContain('customer records');
});

describe('sealed reports', () => {
  test('never open to a key whose trust the remote refused', async () => {
    const { a, box, remote } = await sharedStore({ reports: 'sealed' });
    const context = await holding(a);
    await attach(context, 'for the team');
    const { publicKey, fingerprint } = await handoff.whoami(await box.folder('a', 'stranger').connect());
    const hook = remote.write('hooks/update', REFUSE_LEDGER, 0o755);
    const adding = handoff.trustKey(context, { publicKey, name: 'stranger' });
    await expect(adding).rejects.toMatchObject({ code: 'remote-declined' });
    rmSync(hook);
    await sync(a);
    expect(reachable(remote)).toContain('"boxes"');
    expect(reachable(remote)).not.toContain(fingerprint);
  });

  test('open for trusted keys, for a key as soon as it is added, and not for one revoked before they left', async () => {
    const { a, b, box, remote } = await sharedStore({ reports: 'sealed' });
    const before = await attach(await holding(a), 'before the revocation');
    const c = await joinStore(a, 'c');
    expect(await readBack(c, before)).toBe('before the revocation');

    const stale = await holding(c, 'other');
    await handoff.revokeKey(await a.connect(), { fingerprint: 'b' });
    const after = await attach(stale, 'after the revocation', { task: 'other' });
    await sync(c);
    await sync(a);
    b.git('fetch', '-q');
    expect(await readBack(a, after)).toBe('after the revocation');
    expect(await readBack(b, before)).toBe('before the revocation');
    await b.rejects('report-sealed', () => readBack(b, after));
    expect(remote.git('log', '--format=%H', 'refs/handoff/reports', '--', reportPath(after, '.keys'))).toHaveLength(40);

    const reader = box.clone(remote.path, 'reader', 'machine-reader');
    await handoff.init(await reader.connect());
    await reader.fails(3, 'report-sealed', 'cat', before);
    expect(await verify(reader)).toMatchObject({ valid: true, reports: { unavailable: 2 } });
    expect(await verify(a)).toMatchObject({ valid: true, reports: { intact: 2 } });
    expect(everyObject(remote)).not.toContain('the revocation');
  });

  test('come to rest when two keys sealed the same bytes, and both were then revoked', async () => {
    const { a, b, remote } = await sharedStore({ reports: 'sealed' });
    const c = await joinStore(a, 'c');
    await sync(b);
    const holders = [await holding(b), await holding(c, 'other')];
    const digest = await attach(holders[0], 'the same');
    await attach(holders[1], 'the same', { task: 'other' });
    await sync(b);
    for (const fingerprint of ['b', 'c']) await handoff.revokeKey(await a.connect(), { fingerprint });
    const round = async () => {
      for (const clone of [b, c, a]) await sync(clone);
      return remote.git('rev-parse', 'refs/handoff/reports');
    };
    expect(await round()).toBe(await round());
    expect(await readBack(a, digest)).toBe('the same');
  });

  test('can be opened with NaCl alone, as the manual describes', async () => {
    const { a, b, remote } = await sharedStore({ reports: 'sealed' });
    const digest = await attach(await holding(a), 'sealed output');
    await sync(a);
    const file = async (suffix) =>
      (await remote.exec('git', ['show', `refs/handoff/reports:${reportPath(digest, suffix)}`])).bytes;
    const [sender, reader] = [readKey((await a.connect()).keyPath), readKey((await b.connect()).keyPath)];
    const box = Buffer.from(JSON.parse(await file('.keys')).payload.boxes[reader.publicKey.fingerprint], 'base64');
    const keys = [ed2curve.convertPublicKey(sender.publicKey.raw), ed2curve.convertSecretKey(reader.seed)];
    const secret = nacl.box.open(box.subarray(24), box.subarray(0, 24), ...keys);
    const sealed = await file('.sealed');
    expect(Buffer.from(nacl.secretbox.open(sealed.subarray(24), sealed.subarray(0, 24), secret)).toString()).toBe(
      'sealed output',
    );
    await sync(b);
    expect((await b.run('cat', digest)).stdout).toBe('sealed output');
  });

  test('a list of keys that was edited at the remote gives nobody access', async () => {
    const { a, remote } = await sharedStore({ reports: 'sealed' });
    const path = reportPath(await attach(await holding(a), 'sealed output'), '.keys');
    await sync(a);
    const original = remote.git('show', `refs/handoff/reports:${path}`);
    const edited = JSON.parse(original);
    edited.payload.boxes[`SHA256:${'A'.repeat(43)}`] = 'A'.repeat(96);
    overwriteReports(remote, { [path]: JSON.stringify(edited) });
    await sync(a);
    expect(remote.git('show', `refs/handoff/reports:${path}`)).toBe(original);
  });
});

test.each([
  ['plain', ''],
  ['sealed', '.sealed'],
])(
  'a %s report that is damaged at the remote is refused, and mended by a clone with a good copy',
  async (reports, suffix) => {
    const { a, b, remote } = await sharedStore({ reports });
    const digest = await attach(await holding(a), 'good output');
    await handoff.yieldTask(await a.connect(), { task: 'task' });
    overwriteReports(remote, { [reportPath(digest, suffix)]: 'bad output' });
    await sync(b);
    await b.rejects('report-corrupt', () => readBack(b, digest));
    await b.rejects('evidence-corrupt', async () => handoff.resume(await b.connect(), { task: 'task' }));
    await sync(a);
    await sync(b);
    expect([await readBack(a, digest), await readBack(b, digest)]).toEqual(['good output', 'good output']);
    expect((await verify(b)).valid).toBe(true);
  },
);

describe('redact', () => {
  test('removes a report from every ref and history, and nothing brings it back', async () => {
    const { a, b, remote } = await sharedStore();
    const context = await holding(a);
    const [digest, other] = [await attach(context, 'customer records'), await attach(context, 'harmless')];
    await sync(a);
    const stale = await holding(b, 'other');
    await attach(stale, 'customer records', { task: 'other', private: true });
    const newer = await attach(stale, 'newer', { task: 'other' });
    const old = b.git('rev-parse', 'refs/handoff/reports');
    b.git('update-ref', 'refs/handoff-local/kept/store-1/reports', old);
    b.git('update-ref', 'refs/handoff-remotes/mirror/reports', old);
    await b.rejects('not-admin', () => redact(stale, { sha256: digest, reason: 'No' }));

    expect(await a.ok('redact', digest.slice(0, 12), '--reason', 'Personal data')).toMatchObject({ sha256: digest });
    expect(reachable(a) + reachable(remote)).not.toContain('customer records');
    await sync(b);
    await attach(stale, 'customer records', { task: 'other' });
    expect(reachable(b)).not.toContain('customer records');
    expect(() => b.read(`.git/handoff/reports/${digest}`)).toThrow('ENOENT');
    b.git('push', '-q', '--no-verify', '--force', 'origin', `${old}:refs/handoff/reports`);
    await sync(b);
    await sync(a);
    for (const repo of [a, b]) {
      expect(reachable(repo) + reachable(remote)).not.toContain('customer records');
      expect((await repo.rejects('report-redacted', () => readBack(repo, digest))).message).toContain('Personal data');
      expect([await readBack(repo, other), await readBack(repo, newer)]).toEqual(['harmless', 'newer']);
      expect((await verify(repo)).valid).toBe(true);
    }
  });

  test('never sends a report that had not left yet, and sends the others', async () => {
    const { a, remote } = await sharedStore();
    const context = await holding(a);
    const sha256 = await attach(context, 'customer records');
    await attach(context, 'harmless');
    await redact(context, { sha256, reason: 'Personal data' });
    expect(everyObject(remote)).not.toContain('customer records');
    expect(reachable(remote)).toContain('harmless');
  });

  test('keeps such a report here even if the redaction does not land', async () => {
    const { a, remote } = await sharedStore();
    const context = await holding(a);
    const sha256 = await attach(context, 'customer records');
    const hook = remote.write('hooks/update', REFUSE_LEDGER, 0o755);
    await expect(redact(context, { sha256, reason: 'Personal' })).rejects.toMatchObject({ code: 'remote-declined' });
    rmSync(hook);
    await sync(a);
    expect(everyObject(remote)).not.toContain('customer records');
    expect(await readBack(a, sha256)).toBe('customer records');
  });

  test('works in a local store, where git gc then removes the bytes', async () => {
    const repo = await store();
    const context = await holding(repo);
    await redact(context, { sha256: await attach(context, 'customer records'), reason: 'Personal data' });
    repo.git('gc', '-q', '--prune=now');
    expect(everyObject(repo)).not.toContain('customer records');
    await repo.rejects('report-not-found', () => redact(context, { sha256: 'abcdef', reason: 'Typo' }));
  });

  test('says so when the host keeps history, lets work go on, and finishes once it may', async () => {
    const { a, remote } = await sharedStore();
    const context = await holding(a);
    const sha256 = await attach(context, 'customer records');
    await sync(a);
    remote.write('hooks/update', '#!/bin/sh\ngit merge-base --is-ancestor "$2" "$3"\n', 0o755);
    await redact(context, { sha256, reason: 'Personal data' });
    expect(context.warnings.join()).toContain('refused to replace that history');
    expect(remote.git('ls-tree', '-r', 'refs/handoff/reports')).toBe('');
    await handoff.release(context, { task: 'task' });
    remote.write('hooks/update', '#!/bin/sh\n');
    await sync(a);
    expect(reachable(remote)).not.toContain('customer records');
  });
});
