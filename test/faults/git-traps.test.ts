// Ways in which stock git would lose or hide part of a store, if the program did not mind them.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { compose } from '../../lib/ledger/compose.js';
import { callerOf, requireKey } from '../../lib/ledger/context.js';
import { readSnapshot } from '../../lib/ledger/snapshot.js';
import { sha256 } from '../../lib/signing/canonical.js';
import { claimedTask } from '../support/scenes.js';
import { expectSame, LEDGER, notesAt, problemsAt, sharedTask, syncAll } from '../support/sharing.js';

const NOTES = 'refs/notes/handoff';

test("whatever the user's setting, git syncs to disk each object and ref that it writes for us", async () => {
  const { repo } = await claimedTask();
  repo.git('config', 'core.fsync', 'none');
  const traced = repo.withEnv({ GIT_TRACE2_EVENT: repo.write('../trace', ''), GIT_TRACE2_CONFIG_PARAMS: 'core.fsync' });
  // With this setting git stores every object, as it must give them their permissions.
  repo.git('config', 'core.sharedRepository', 'group');
  await handoff.capture(await traced.connect('claude'), { file: 'README.md' });
  const events = repo
    .read('../trace')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const writers = events.filter(
    ({ event, name }) => event === 'cmd_name' && /^(update-ref|unpack-objects|hash-object|notes)$/.test(name),
  );
  expect(writers.map(({ name }) => name)).toEqual(expect.arrayContaining(['update-ref', 'unpack-objects']));
  for (const { sid, name } of writers) {
    const setting = events.findLast((each) => each.sid === sid && each.param === 'core.fsync');
    expect(setting.value.split(','), name).toEqual(expect.arrayContaining(['loose-object', 'reference']));
  }
});

test('git replace changes nothing that is read', async () => {
  const { repo, claude } = await claimedTask();
  await handoff.note(claude, { text: 'Kept' });
  const earlierTree = repo.git('rev-parse', `${LEDGER}~1^{tree}`);
  repo.git('replace', LEDGER, `${LEDGER}~1`);
  expect(repo.git('cat-file', 'commit', LEDGER)).toContain(`tree ${earlierTree}`);
  rmSync(join(repo.path, '.git/handoff/cache'), { recursive: true });
  expect([await notesAt(claude, 'login'), await problemsAt(claude)]).toEqual([['Kept'], []]);
});

test('notes that git has fanned out into folders are all kept, and ours still gains its line', async () => {
  const { remote, a, ca } = await sharedTask();
  await handoff.claim(ca, { task: 'task' });
  const observe = async (word) => (await handoff.capture(ca, { command: ['echo', word] })).report.sha256.slice(0, 12);
  const digests = [await observe('one')];
  const header = (ref) => `commit ${ref}\ncommitter A <a@example.com> 0 +0000\ndata 0\n`;
  const marks = Array.from({ length: 300 }, (_, index) => index + 1);
  const commits = marks.map((mark) => header('refs/heads/many').replace('\n', `\nmark :${mark}\n`));
  const notes = marks.map((mark) => `N inline :${mark}\ndata 5\nOther\n`);
  a.git('fast-import', '--quiet', { input: [...commits, header(NOTES), `from ${NOTES}^0\n`, ...notes].join('') });
  expect(a.git('ls-tree', NOTES)).toContain('040000 tree');

  digests.push(await observe('two'));
  await handoff.sync(ca);
  for (const place of [a, remote]) {
    expect(place.git('notes', `--ref=${NOTES}`, 'list').split('\n')).toHaveLength(301);
    for (const digest of digests) expect(place.git('notes', `--ref=${NOTES}`, 'show', 'main')).toContain(digest);
  }
});

test("a server that checks trees takes a store in which users wrote git's reserved names", async () => {
  const { remote, a, ca } = await sharedTask();
  remote.git('config', 'receive.fsckObjects', 'true');
  for (const name of ['git~1', '.GIT']) {
    const context = await a.connect(name);
    await handoff.add(context, { title: name, labels: [name], operation: name, claim: true });
    await handoff.capture(context, { file: name }, { readFile: async () => Buffer.from(name) });
  }
  await handoff.sync(ca);
  for (const ref of [LEDGER, 'refs/handoff/reports']) expectSame(ref, remote, a);
});

test('the same statement by the same author at the same time is another envelope', async () => {
  const { claude } = await claimedTask();
  const { board } = await readSnapshot(claude);
  const note = { type: 'note', subject: board.uidNamed('login'), preconditions: {}, body: { text: 'Same' } };
  const operation = { id: 'same', digest: sha256('same') };
  const signer = { key: requireKey(claude), author: callerOf(claude), time: new Date().toISOString(), operation };
  expect(compose(board, [note], signer)[0].id).not.toBe(compose(board, [note], signer)[0].id);
});

test('a dry run of git push carries the store, as the manual says, unless autoPush is off', async () => {
  const { remote, a, ca } = await sharedTask();
  await handoff.note(ca, { task: 'task', text: 'Unpushed' });
  a.commit();
  const before = remote.refs();
  a.git('-c', 'handoff.autoPush=false', 'push', '-q', '--dry-run');
  expect(remote.refs()).toBe(before);
  a.git('push', '-q', '--dry-run');
  expectSame(LEDGER, remote, a);
  expect(remote.git('rev-parse', 'main')).toBe(a.git('rev-parse', 'main~1'));
});

test('evidence is found after a rebase that ends with the same files, and not after one that brings others', async () => {
  const { repo, claude } = await claimedTask({ require: ['true'] });
  repo.git('switch', '-q', '-c', 'fix');
  repo.write('fix.txt', 'Fixed');
  const observed = repo.commit();
  await handoff.capture(claude, { command: ['true'] });
  const rebaseOnto = async (change) => {
    repo.git('switch', '-q', 'main');
    change();
    repo.commit('Meanwhile');
    repo.git('rebase', '-q', 'main', 'fix');
    expect(repo.git('rev-parse', 'HEAD')).not.toBe(observed);
    return (await handoff.check(claude)).passed;
  };
  expect(await rebaseOnto(() => {})).toBe(true);
  expect(await rebaseOnto(() => repo.write('other.txt', 'Other'))).toBe(false);
});

test('two clones that each add 100 tasks offline, one under the same id, have 200 more after syncing', async () => {
  const { ca, cb } = await sharedTask();
  for (const context of [ca, cb]) {
    await handoff.add(context, { title: context.agent, id: 'twin' });
    for (let count = 1; count < 100; count++) await handoff.add(context, { title: 'The same title' });
  }
  await syncAll(ca, cb, ca);
  const [one, other] = await Promise.all(
    [ca, cb].map(async (context) => (await handoff.list(context, { limit: 0 })).tasks),
  );
  expect(one).toEqual(other);
  expect(new Set(one.map(({ id }) => id)).size).toBe(201);
  expect(one.filter(({ id }) => id.startsWith('twin')).map(({ title }) => title)).toEqual(['claude', 'codex']);
});
