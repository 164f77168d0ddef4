// Makes the fixture of the present format: a backup, with a throwaway key, of a store that uses every type of envelope.
// It refuses to replace one, since the fixture of a released format must never change.
import { writeFileSync } from 'node:fs';
import { test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { transact } from '../../lib/ledger/transaction.js';
import { FORMAT } from '../../lib/model/format.js';
import { KEPT_REFS } from '../../lib/model/layout.js';
import { httpRemote } from '../support/http-remote.js';
import { pass, pin, replyAndPass, scripted, sideOf } from '../support/relay.js';
import { sharedStore } from '../support/sandbox.js';
import { CHECK, CHECK_LINE } from '../support/scenes.js';
import { LEDGER, strangersCommit, syncAll } from '../support/sharing.js';
import { connect, fixturePath, readings } from './readings.js';

test(`make the fixture of format ${FORMAT}`, async () => {
  const { box, remote, a, b } = await sharedStore({ reports: 'sealed' });
  const [claude, codex] = [await connect(a, 'claude'), await connect(b, 'codex')];
  await finishOneTask(claude, b, codex);
  await leaveTasksInEveryState(a, claude, codex);
  await loseARace(claude, codex);
  await mendTrust(remote, claude, codex);
  await startRelay(box, a);
  handoff.writeMemory(claude, { name: 'style', text: 'Short sentences.' });
  await loseAPush(remote, a, claude);
  await keepUpgradedLedger(a, claude);

  await handoff.backup(claude, { file: fixturePath(FORMAT, 'bundle'), includeKey: true });
  writeFileSync(fixturePath(FORMAT, 'json'), `${JSON.stringify(await readings(claude), null, 2)}\n`);
});

async function finishOneTask(claude, b, codex) {
  const task = 'login';
  await handoff.add(claude, { title: 'Fix the login', id: task, require: [CHECK_LINE], labels: ['auth'], claim: true });
  await handoff.edit(claude, { task, title: 'Fix the login redirect', body: 'Après logout, `returnTo` is empty.' });
  await handoff.note(claude, { task, text: 'Only without the cookie.' });
  await handoff.renew(claude, { task });
  await handoff.capture(claude, { task, command: CHECK });
  await handoff.yieldTask(claude, { task, to: 'pi', next: 'Create the file' });
  await handoff.redirect(claude, { task, to: 'codex' });
  await handoff.resume(codex, { task });
  b.write('fixed', '');
  await handoff.capture(codex, { task, command: CHECK });
  await handoff.done(codex, { task, result: 'It redirects home.' });
  await handoff.sync(claude);
}

async function leaveTasksInEveryState(a, claude, codex) {
  const add = (id, fields) => handoff.add(claude, { title: `The task '${id}'`, id, ...fields });
  await add('blocked', { after: ['login'] });
  await handoff.block(claude, { task: 'blocked', reason: 'Which provider?', human: true });

  await add('open', { claim: true });
  await handoff.release(claude, { task: 'open' });
  await handoff.abandon(claude, { task: 'open', reason: 'Not needed' });
  await handoff.reopen(claude, { task: 'open' });
  await handoff.recover(claude, { task: 'open', from: 'pi', sourceStopped: true });
  await handoff.close(claude, { task: 'open' });

  await add('parent', { claim: true });
  await handoff.scan(claude, { task: 'parent' });
  await handoff.capture(claude, { task: 'parent', command: ['echo', 'private'], private: true });
  const { report } = await handoff.capture(claude, { task: 'parent', command: ['echo', 'regretted'] });
  await handoff.redact(claude, { sha256: report.sha256, reason: 'Not for sharing' });
  await handoff.delegate(claude, { task: 'parent', title: 'A part', id: 'child' });
  await handoff.abandon(codex, { task: 'child', reason: 'Done elsewhere' });
  await handoff.sync(claude);
  await handoff.wait(claude, { task: 'parent' });

  await add('moved');
  await handoff.move(claude, { task: 'moved', branch: 'moved' });

  await add('carried', { claim: true });
  a.write('draft.txt', 'Half done\n');
  await handoff.yieldTask(claude, { task: 'carried', carry: true });

  const comments = [{ id: 1, author: 'triage', text: 'Seen twice.' }];
  const issue = { id: 'bd-1', title: 'Imported', status: 'closed', estimate: 3, comments };
  await handoff.importTasks(claude, { from: 'beads', content: JSON.stringify(issue) });
}

async function loseARace(claude, codex) {
  await handoff.add(claude, { title: 'Wanted by both', id: 'contested' });
  await syncAll(claude, codex);
  await handoff.claim(codex, { task: 'contested', offline: true });
  await handoff.claim(claude, { task: 'contested' });
  await syncAll(codex, claude);
}

async function mendTrust(remote, claude, codex) {
  const commit = strangersCommit(remote);
  remote.git('update-ref', LEDGER, commit);
  await handoff.voidCommit(claude, { commit });
  await handoff.revokeKey(claude, { fingerprint: (await handoff.whoami(codex)).fingerprint, reason: 'Retired' });
}

async function startRelay(box, a) {
  const peer = box.repo('peer', 'peer');
  await handoff.init(await peer.connect());
  const [writer, reviewer] = [await sideOf(a.withEnv({}), 'writer'), await sideOf(peer, 'reviewer')];
  await pin(writer, reviewer);
  await pin(reviewer, writer);
  await scripted(writer, 'echo Remember the outline > "$GIT_HANDOFF_NOTES"; echo A draft');
  await handoff.nextStage(writer.context);
  await pass(writer, reviewer);
  await replyAndPass(reviewer, writer, 'Add an example.');
}

/** Leaves an open intent. */
async function loseAPush(remote, a, claude) {
  await handoff.sync(claude);
  (await httpRemote(remote, [a])).loseRequest();
  await a.rejects('outcome-unknown', () => handoff.claim(claude, { task: 'open', operation: 'lost' }));
}

/** Nothing can be written after an upgrade, so that envelope ends a ledger of its own. */
async function keepUpgradedLedger(a, claude) {
  const tip = a.git('rev-parse', LEDGER);
  const upgrade = { type: 'upgrade', subject: null, preconditions: {}, body: { format: 1000 } };
  await transact(claude, { verb: 'upgrade', request: { offline: true }, ownership: true, decide: () => [upgrade] });
  a.git('update-ref', `${KEPT_REFS}${a.git('rev-parse', LEDGER)}`, LEDGER);
  a.git('update-ref', LEDGER, tip);
}
