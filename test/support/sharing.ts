// What the tests of several machines have in common.
import { spawnSync } from 'node:child_process';
import { expect } from 'vitest';
import * as handoff from '../../lib/index.js';
import { sharedStore } from './sandbox.js';

export const LEDGER = 'refs/handoff/ledger';
/** A remote's `update` hook. */
export const REFUSE_LEDGER = `#!/bin/sh\ntest "$1" != ${LEDGER}\n`;

/** Whether this git runs hooks from its config, so that ours needs no hook file. */
export const HAS_CONFIG_HOOKS = spawnSync('git', ['hook', '-h']).stdout.includes('hook list');

/** The worst of `doctor`'s verdicts on the pre-push hook. */
export async function hookCheck(place, request = {}) {
  const checks = (await handoff.doctor(await place.connect(), request)).checks.filter(
    ({ name }) => name === 'push hook',
  );
  return checks.find(({ status }) => status !== 'ok') ?? checks[0];
}

/** Two machines that both know one open task, named 'task'. `ca` and `cb` act there as claude and as codex. */
export async function sharedTask(options) {
  const shared = await sharedStore(options, addTask);
  return { ...shared, ca: await shared.a.connect('claude'), cb: await shared.b.connect('codex') };
}

async function addTask({ a, b }) {
  const claude = await a.connect('claude');
  await handoff.add(claude, { title: 'A task', id: 'task' });
  await syncAll(claude, await b.connect('codex'));
}

export async function syncAll(...contexts) {
  for (const context of contexts) await handoff.sync(context);
}

export async function taskAt(context, task = 'task') {
  return (await handoff.show(context, { task })).task;
}

export async function notesAt(context, task) {
  return (await taskAt(context, task)).notes.map(({ text }) => text);
}

export async function problemsAt(context) {
  return (await handoff.verify(context)).problems.map(({ code }) => code);
}

export function expectSame(ref, ...places) {
  expect([...new Set(places.map((place) => place.git('rev-parse', ref)))]).toHaveLength(1);
}

/** An unsigned commit on the ledger, as anyone who may push could make. */
export function strangersCommit(place, parent = LEDGER) {
  return place.git('commit-tree', '-p', parent, '-m', 'Tidy up', place.git('mktree', { input: '' }));
}
