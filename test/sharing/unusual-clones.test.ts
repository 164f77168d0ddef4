// Clones that are shallow, that name their remote by a relative path, or that use Git LFS.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { fleet } from '../support/agents.js';
import { isInstalled } from '../support/processes.js';
import { sharedStore } from '../support/sandbox.js';

test("a shallow clone of another branch sends the store's first report, lands through run, and stays shallow", async () => {
  const p = await fleet({ one: {} }, { shared: true });
  p.repo.git('push', '-q', '--no-verify', 'origin', 'main:other');
  const clone = p.repo.box.clone(pathToFileURL(p.remote.path).href, 'shallow', 'machine-a', '--depth=1', '-b', 'other');
  await handoff.init(await clone.connect());
  const context = await clone.connect();
  await handoff.add(context, { id: 'own', title: 'Own', claim: true });
  await handoff.capture(context, { command: ['echo', 'hello'] });
  await handoff.sync(context);
  expect(p.remote.refs()).toContain('refs/handoff/reports');

  p.agent('bot', undefined, clone);
  expect((await p.run({}, { clone })).landed).toEqual(['one']);
  expect(p.files()).toEqual(['one']);
  expect(clone.git('rev-parse', '--is-shallow-repository')).toBe('true');
});

test("a remote's relative path means the same repository in every worktree", async () => {
  const { a, remote } = await sharedStore();
  a.git('remote', 'set-url', 'origin', '../remote.git');
  const far = a.worktree('far/a=b');
  // The same path leads to another repository from there.
  const decoy = a.box.bare('far/remote.git');
  await handoff.add(await far.connect(), { id: 'task', title: 'Task', claim: true });
  expect(remote.git('rev-parse', 'refs/handoff/ledger')).toBe(a.git('rev-parse', 'refs/handoff/ledger'));
  expect(decoy.refs()).toBe('');
});

test.runIf(isInstalled('git-lfs'))('carried work brings its LFS files, and a refusal by LFS is no outage', async () => {
  const { a, b, remote } = await sharedStore();
  for (const clone of [a, b]) clone.git('lfs', 'install', '--local', '--skip-repo');
  const sender = await a.connect();
  await handoff.add(sender, { id: 'logo', title: 'Logo', claim: true });
  a.write('.gitattributes', '*.bin filter=lfs -text\n');
  a.write('logo.bin', 'picture');

  // A file in the place of its folder keeps the remote from storing large files.
  remote.write('lfs', '');
  const before = remote.refs();
  await expect(handoff.yieldTask(sender, { reason: 'Over', carry: true })).rejects.toMatchObject({
    code: 'lfs-refused',
  });
  expect(remote.refs()).toBe(before);

  await handoff.yieldTask(sender, { reason: 'Over', carry: true, offline: true });
  await handoff.sync(sender);
  expect(sender.warnings.at(-1)).toMatch(/Git LFS could not upload.*stays in this clone/);
  expect(remote.refs()).not.toContain('refs/handoff/work/');

  rmSync(join(remote.path, 'lfs'));
  await handoff.sync(sender);
  const receiver = await b.connect();
  await handoff.sync(receiver);
  await handoff.resume(receiver, { task: 'logo', apply: true });
  expect(b.read('logo.bin')).toBe('picture');
});

test.runIf(isInstalled('git-lfs'))('another clone goes on from saved work that has an LFS file', async () => {
  const p = await fleet({ one: {} }, { shared: true, files: { '.gitattributes': '*.bin filter=lfs -text\n' } });
  const script = `if test $N = 1; then echo picture > logo.bin; echo 'Question: Red?'; else cp logo.bin copy; fi`;
  for (const clone of [p.repo, p.b]) {
    clone.git('lfs', 'install', '--local', '--skip-repo');
    p.agent('bot', script, clone);
  }
  await p.run();
  await handoff.answer(p.person, { task: 'one', text: 'Yes' });
  expect((await p.run({}, { clone: p.b })).landed).toEqual(['one']);
  expect(p.remote.git('show', 'main:copy')).toBe('picture');
});
