// The recipes in the manual, run as they are written there.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { envelopePath } from '../../lib/model/layout.js';
import { HOSTILE } from '../support/review.js';
import { PROJECT, sharedStore } from '../support/sandbox.js';

const LEDGER = 'refs/handoff/ledger';

function recipe(heading, page = 'docs/reviewing.md') {
  const section = readFileSync(join(PROJECT, page), 'utf8').split(`\n## ${heading}\n`)[1];
  return /```sh\n(.*?)```/s.exec(section)[1];
}

test('the CI recipe works in a fresh checkout that is shallow or partial, with no key', async () => {
  const { box, remote, a } = await sharedStore();
  remote.git('config', 'uploadpack.allowFilter', 'true');
  const context = await a.connect('claude');
  // It stands in for npm, so that the recipe runs word for word.
  a.write('../tools/npm', '#!/bin/sh\n', 0o755);
  const tester = await a.withEnv({ PATH: `${join(box.path, 'tools')}:${a.env.PATH}` }).connect('claude');
  await handoff.add(context, { id: 'one', title: 'One', claim: true });
  a.write('code.txt', 'tested');
  await handoff.capture(tester, { task: 'one', command: ['npm', 'test'] });
  a.commit();
  a.git('branch', 'tested');
  a.write('code.txt', 'untested');
  a.commit();
  a.git('push', '-q', '--no-verify', 'origin', 'main', 'tested');
  await handoff.sync(context);
  const STORE_ID = (await handoff.status(context)).store;

  const checkout = (name, ...flags) => box.clone(pathToFileURL(remote.path).href, name, 'ci', '--depth=1', ...flags);
  const job = async (clone, env = { STORE_ID }) =>
    (await clone.withEnv(env).exec('sh', ['-ec', recipe('Check in CI')])).status;
  const tested = checkout('tested', '--branch=tested');
  expect((await tested.fails(3, 'no-store', 'check')).hint).toContain(recipe('Check in CI').split('\n')[0]);
  expect(await job(tested)).toBe(0);
  expect(await job(tested, { STORE_ID: 'f'.repeat(64) })).toBe(3);
  expect(await job(tested, {})).toBe(2);
  expect(await job(checkout('partial', '--branch=tested', '--filter=blob:none'))).toBe(0);
  expect(await job(checkout('untested'))).toBe(1);
  expect(existsSync(join(tested.env.HOME, '.config'))).toBe(false);
});

test('git and ssh-keygen alone accept a good ledger, and refuse each kind of tampering', async () => {
  const { box, a, b } = await sharedStore();
  const [admin, writer] = [await a.connect(), await b.connect('"key":"x')];
  const { task } = await handoff.add(writer, { title: 'Honest', body: `${HOSTILE},"signature":"é` });
  await handoff.sync(writer);
  await handoff.sync(admin);
  const [{ fingerprint }, { fingerprint: other }] = [await handoff.whoami(admin), await handoff.whoami(writer)];
  const good = a.git('rev-parse', LEDGER);

  const tools = box.folder('tools').path;
  for (const name of ['git', 'ssh-keygen', 'sh'])
    symlinkSync(
      execFileSync('sh', ['-c', `command -v ${name}`])
        .toString()
        .trim(),
      join(tools, name),
    );
  const script = recipe('Verify with only git and ssh-keygen', 'docs/format.md');
  const verify = (founder = fingerprint) => a.withEnv({ PATH: tools }).exec('sh', ['-c', script, 'sh', founder]);
  expect(await verify()).toMatchObject({ status: 0, stdout: `Every commit and envelope up to ${good} is signed.\n` });
  expect(await verify(other)).toMatchObject({ status: 1, stderr: expect.stringContaining('founded by another key') });

  const stranger = await box.repo('stranger', 'stranger').connect();
  const intruder = await handoff.whoami(stranger);
  const path = envelopePath(task.uid, task.uid, false);
  const altered = a.git('show', `${good}:${path}`).replace('Honest', 'Forged');
  const signers = `${a.git('show', `${good}:allowed_signers`)}\n${intruder.fingerprint} ${intruder.publicKey}\n`;
  const tamperings = [
    [null, {}, 'is not signed by a listed key'],
    [stranger, { allowed_signers: signers }, 'is not signed by a listed key'],
    [admin, { [path]: altered }, `changes or deletes ${path}`],
    [admin, { 'store/forged.json': altered }, 'store/forged.json has a bad signature'],
  ];
  for (const [signer, files, complaint] of tamperings) {
    a.git('checkout', '-q', '--detach', good);
    for (const [name, text] of Object.entries(files)) a.write(name, text);
    a.git('add', '-A');
    a.git(
      '-c',
      'gpg.format=ssh',
      'commit',
      '-q',
      '--allow-empty',
      '-m',
      'Tamper',
      ...(signer ? [`-S${signer.keyPath}`] : []),
    );
    a.git('update-ref', LEDGER, 'HEAD');
    expect(await verify()).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining(complaint) });
  }
  a.git('update-ref', '-d', LEDGER);
  expect((await verify()).status).not.toBe(0);
});
