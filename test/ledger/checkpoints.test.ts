import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { CHECKPOINT_FORM, chunksOf } from '../../lib/ledger/checkpoints/form.js';
import { requireKey } from '../../lib/ledger/context.js';
import { replayLedger } from '../../lib/ledger/read.js';
import { sha256 } from '../../lib/signing/canonical.js';
import { signMessage } from '../../lib/signing/sshsig.js';
import { fixturePath } from '../format/readings.js';
import { eventually } from '../support/processes.js';
import { sandbox, sharedStore, store } from '../support/sandbox.js';
import { LEDGER } from '../support/sharing.js';

const CHECKPOINT = 'refs/handoff/checkpoint';

async function writeCheckpoint({ a }) {
  a.git('config', 'handoff.checkpointEvery', '3');
  const admin = await a.connect();
  await handoff.add(admin, { id: 'one', title: 'The truth', claim: true });
  await handoff.capture(admin, { task: 'one', command: ['echo', 'seen'] });
  await handoff.sync(admin);
}

async function checkpointed() {
  const shared = await sharedStore({}, writeCheckpoint);
  return { ...shared, admin: await shared.a.connect(), report: { sha256: sha256('seen\n') } };
}

/** Puts a checkpoint that lies about a title at the remote. Whoever shows that title has believed it. */
async function forge({ remote }, signer, { manifest = {}, content } = {}) {
  const put = async (input, ...args) => (await remote.exec('git', args, { input })).stdout.trim();
  const real = JSON.parse(remote.git('log', '-1', '--format=%b', CHECKPOINT));
  const rows = real.chunks
    .map((name) => `${remote.git('show', `${CHECKPOINT}:${name}`)}\n`)
    .join('')
    .replaceAll('The truth', 'A lie');
  const blob = await put(content ?? rows, 'hash-object', '-w', '--stdin');
  const tree = await put(`100644 blob ${blob}\t${sha256(rows)}\n`, 'mktree');
  const head = `tree ${tree}\nauthor a <a@a> 1 +0000\ncommitter a <a@a> 1 +0000\n`;
  const message = `\nCheckpoint\n\n${JSON.stringify({ ...real, chunks: [sha256(rows)], ...manifest })}\n`;
  const signature = signMessage(requireKey(signer), 'git', head + message)
    .trimEnd()
    .replaceAll('\n', '\n ');
  remote.git(
    'update-ref',
    CHECKPOINT,
    await put(`${head}gpgsig ${signature}\n${message}`, 'hash-object', '-w', '-t', 'commit', '--stdin'),
  );
}

async function joined({ box, remote }, ...settings) {
  const clone = box.clone(remote.path, 'new', 'machine-new');
  if (settings.length > 0) clone.git('config', ...settings);
  const context = await clone.connect();
  await handoff.init(context);
  return { clone, context: await clone.connect(), title: (await handoff.show(context, { task: 'one' })).task.title };
}

test('a checkpoint is shared by itself and replaces the last, and a join replays only what follows and fetches no report', async () => {
  const shared = await checkpointed();
  const { remote, admin, report } = shared;
  const first = remote.git('rev-parse', CHECKPOINT);
  for (const text of ['1', '2', '3']) await handoff.note(admin, { task: 'one', text });
  await handoff.sync(admin);
  const second = remote.git('rev-list', CHECKPOINT);
  await handoff.note(admin, { task: 'one', text: 'After it' });
  await handoff.sync(admin);
  expect([second === first, remote.git('rev-list', CHECKPOINT), remote.refs().match(/checkpoint/g).length]).toEqual([
    false,
    second,
    1,
  ]);

  const { clone, context } = await joined(shared);
  expect(await handoff.show(context, { task: 'one' })).toEqual(await handoff.show(admin, { task: 'one' }));
  expect(clone.git('for-each-ref')).not.toContain('reports');
  expect(String((await handoff.cat(context, report)).content)).toBe('seen\n');
  expect(await handoff.verify(context)).toMatchObject({ valid: true, reports: { intact: 1 } });
});

test("an admin's checkpoint is believed, and verify reports one that disagrees", async () => {
  const shared = await checkpointed();
  await forge(shared, shared.admin);
  const { context, title } = await joined(shared);
  expect(title).toBe('A lie');
  expect((await handoff.verify(context)).problems.map(({ code }) => code)).toEqual(['cache-wrong', 'checkpoint-wrong']);
});

describe('a checkpoint is ignored', () => {
  const revokedAdmin = async (shared) => {
    const other = await shared.b.connect();
    await handoff.trustKey(shared.admin, {
      publicKey: (await handoff.whoami(other)).publicKey,
      name: 'b',
      admin: true,
    });
    await forge(shared, other);
    await handoff.revokeKey(shared.admin, { fingerprint: 'b' });
  };

  test.each([
    ['if it is damaged', (shared) => forge(shared, shared.admin, { content: 'store\t{}\n' })],
    ['if it is of another form', (shared) => forge(shared, shared.admin, { manifest: { form: CHECKPOINT_FORM + 1 } })],
    [
      "if it is not on the ledger's line",
      (shared) => forge(shared, shared.admin, { manifest: { commit: shared.a.git('rev-parse', 'main') } }),
    ],
    ['if it is no commit', ({ remote }) => remote.git('update-ref', CHECKPOINT, 'main^{tree}')],
    ['if its signer is no admin', async (shared) => forge(shared, await shared.b.connect())],
    ['if its signer was revoked', revokedAdmin],
    [
      'if a later commit deletes that revocation',
      async (shared) => {
        await revokedAdmin(shared);
        const { remote } = shared;
        remote.git('update-ref', LEDGER, remote.git('commit-tree', '-p', LEDGER, '-m', 'Hide it', `${LEDGER}~^{tree}`));
      },
    ],
  ])('%s', async (_, spoil) => {
    const shared = await checkpointed();
    await spoil(shared);
    expect((await joined(shared)).title).toBe('The truth');
  });

  test('where handoff.checkpoints is false', async () => {
    const shared = await checkpointed();
    await forge(shared, shared.admin);
    expect((await joined(shared, 'handoff.checkpoints', 'false')).title).toBe('The truth');
  });
});

test('a large write starts a checkpoint in the background, and readers without a cache agree', async () => {
  const repo = await store();
  repo.write('plan.md', Array.from({ length: 1000 }, (_, index) => `- [ ] T${index} [P] Part\n`).join(''));
  await repo.ok('import', '--from', 'markdown', 'plan.md');
  await eventually(() => repo.git('for-each-ref', 'refs/handoff-local/checkpoint')).not.toBe('');
  const before = await repo.ok('ready');
  rmSync(join(repo.path, '.git/handoff/cache'), { recursive: true });
  expect(await Promise.all([repo.ok('ready'), repo.ok('ready'), repo.ok('ready')])).toEqual([before, before, before]);
});

// If this fails, the same ledger now gives other rows: raise CHECKPOINT_FORM, and describe the change in docs/format.md.
test('the rows of this form stay as they are', async () => {
  const repo = sandbox().repo();
  const context = await repo.connect();
  await handoff.restore(context, { file: fixturePath(1, 'bundle') });
  const { board } = await replayLedger(context, repo.git('rev-parse', LEDGER));
  expect([CHECKPOINT_FORM, sha256(Buffer.concat([...chunksOf(board)]))]).toEqual([
    3,
    '95d9cd170f279ee845c29ae4170c927c6b0090d1a860f1a6a8e1908a365adf20',
  ]);
});
