// Making, sharing, copying and removing a store.
import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import * as handoff from '../../../../lib/index.js';
import { joinStore } from '../../../support/sandbox.js';
import { LEDGER } from '../../../support/sharing.js';

const USERS_HOOK = '#!/bin/sh\necho "The checks of this project"\n';
const HANG_UP = '#!/bin/sh\nif [ "$1" = committed ]; then kill -KILL $PPID; fi\n';
/** git changes one setting at a time. */
const CONFIG = /^file repo\/\.git\/config$/;

const purged = ({ context }) => handoff.uninstall(context, { purge: true });
const forgetKey = ({ repo }) => rmSync(join(repo.env.HOME, '.config'), { recursive: true });

async function unused(scene) {
  await purged(scene);
  forgetKey(scene);
}

async function unshared({ repo, remote, context }) {
  await purged({ context });
  remote.git('update-ref', '-d', LEDGER);
  await ownStore(repo);
  repo.write('.git/hooks/pre-push', USERS_HOOK, 0o755);
}

async function ownStore(repo) {
  const context = await repo.connect();
  await handoff.init(context, { local: true });
  await handoff.add(context, { title: 'Of this clone', id: 'own' });
}

async function unpushedEvidence({ context }) {
  await handoff.capture(context, { task: 'held', command: ['echo', 'passed'] });
}

async function diverged(scene) {
  const other = await (await joinStore(scene.repo, 'other')).connect();
  await handoff.add(other, { title: 'From elsewhere', id: 'elsewhere' });
  await handoff.sync(other);
  await unpushedEvidence(scene);
}

async function backedUp(scene) {
  await unpushedEvidence(scene);
  handoff.writeMemory(scene.context, { name: 'setup', text: 'Start the database' });
  await handoff.backup(scene.context, { file: '../backup', includeKey: true });
}

/** The remote takes the push, and its answer is dropped. */
async function lostReply({ remote, context }) {
  const hook = remote.write('hooks/reference-transaction', HANG_UP, 0o755);
  await expect(handoff.release(context, { task: 'held' })).rejects.toMatchObject({ code: 'outcome-unknown' });
  rmSync(hook);
}

async function spentWork({ repo, context }) {
  repo.write('README.md', 'Unfinished\n');
  await handoff.capture(context, { task: 'held', command: ['echo', 'passed'], private: true });
  await handoff.yieldTask(context, { task: 'held', next: 'Go on', carry: true });
  await handoff.abandon(context, { task: 'held', reason: 'Dropped' });
}

export const LOCAL_STORE = [
  { run: 'init', arrange: unused, core: true },
  { run: 'init --refound' },
  { run: 'whoami', arrange: unused },
  { run: 'backup ../backup', refusesRepeat: 'file-exists' },
  {
    run: 'restore ../backup',
    arrange: (scene) => backedUp(scene).then(() => unused(scene)),
    goesOnAfterLedger: true,
    leavesNoReceipt: true,
  },
  { run: 'prune --reports-older-than 0s', arrange: spentWork },
  { run: 'doctor --fix', arrange: ({ context }) => chmodSync(context.keyPath, 0o644), badNews: [1] },
  { run: 'publish' },
  {
    run: 'pre-receive',
    arrange: ({ repo }) => rmSync(join(repo.path, '.git/handoff/cache'), { recursive: true }),
    input: ({ repo }) => `${repo.git('rev-parse', `${LEDGER}~`, LEDGER).replace('\n', ' ')} ${LEDGER}\n`,
    changesNothingVisible: true,
  },
];

const SYNCS = { leavesNoReceipt: true, goesOnAfterLedger: true };

export const SHARED_STORE = [
  { run: 'init --remote origin', arrange: unshared, inSteps: CONFIG, goesOnAfterLedger: true },
  { run: 'init', arrange: purged, inSteps: CONFIG },
  {
    run: 'init --remote origin --adopt',
    arrange: (scene) => purged(scene).then(() => ownStore(scene.repo)),
    inSteps: CONFIG,
    ...SYNCS,
  },
  { run: 'init --refound', inSteps: /^problems$/, goesOnAfterLedger: true },
  { run: 'sync', arrange: diverged, inSteps: /^log$/, ...SYNCS, core: true },
  {
    run: 'sync --repair',
    arrange: ({ remote }) => remote.git('update-ref', LEDGER, `${LEDGER}~`),
    inSteps: /^problems$/,
    ...SYNCS,
  },
  {
    run: 'pre-push origin',
    arrange: unpushedEvidence,
    talk: async (running) => (await running).stdout.includes('"carried":true'),
    ...SYNCS,
  },
  { run: 'reconcile', arrange: lostReply, inSteps: /^log$/, badNews: [7], changesNothingVisible: true },
  { run: 'prune', arrange: spentWork },
  { run: 'publish --follow' },
  {
    run: 'uninstall --purge',
    arrange: ({ repo }) => repo.write('.git/hooks/pre-push', `${repo.read('.git/hooks/pre-push')}echo Mine\n`),
    inSteps: CONFIG,
  },
];
