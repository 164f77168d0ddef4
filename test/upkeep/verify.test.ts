import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { damageObject, storedPath, waitingTask } from '../support/scenes.js';

const LEDGER = 'refs/handoff/ledger';
const REPORTS = 'refs/handoff/reports';

/** Uses stock git to commit a ref's tree on `parent`, with some text of one file changed. */
function forge(repo, ref, id, [from, to], { parent = ref, signed = false } = {}) {
  const forger = repo.withEnv({ GIT_INDEX_FILE: join(repo.box.path, 'forged-index') });
  const path = storedPath(repo, ref, id);
  const blob = repo.git('hash-object', '-w', '--stdin', {
    input: repo.git('show', `${ref}:${path}`).replace(from, to),
  });
  forger.git('read-tree', ref);
  forger.git('update-index', '--cacheinfo', `100644,${blob},${path}`);
  const key = ['-c', 'gpg.format=ssh', '-c', `user.signingKey=${repo.env.HOME}/.config/git-handoff/key`];
  const flags = ['-p', parent, '-m', 'Forged', ...(signed ? ['-S'] : [])];
  repo.git('update-ref', ref, repo.git(...key, 'commit-tree', ...flags, forger.git('write-tree')));
}

async function expectNamed(context, id, code) {
  const { valid, problems } = await handoff.verify(context);
  expect({ valid, problems }).toMatchObject({
    valid: false,
    problems: [{ code, message: expect.stringContaining(id) }],
  });
}

test('a damaged object file is named, whichever envelope or report it holds', async () => {
  const { repo, claude, report } = await waitingTask();
  const { entries } = await handoff.log(claude);
  const targets = [
    ...entries.map(({ id }) => [LEDGER, id, 'nonce', 'damaged-object']),
    [REPORTS, report.sha256, 'check', 'report-corrupt'],
  ];
  for (const [ref, id, text, code] of targets) {
    const name = `${ref}:${storedPath(repo, ref, id)}`;
    const path = damageObject(repo, name, text, 'xxxxx');
    await expectNamed(claude, id, code);
    // Now it does not even inflate.
    const altered = readFileSync(path);
    writeFileSync(path, altered.with(altered.length >> 1, ~altered[altered.length >> 1]));
    await expectNamed(claude, id, code);
    writeFileSync(path, altered);
    damageObject(repo, name, 'xxxxx', text);
  }
  expect((await handoff.verify(claude)).valid).toBe(true);
});

test('a commit that changes an envelope is named, signed or not, on top or in place, and has no effect', async () => {
  const { repo, claude, sent } = await waitingTask();
  const tip = repo.git('rev-parse', LEDGER);
  for (const parent of [tip, `${tip}^`]) {
    for (const signed of [false, true]) {
      forge(repo, LEDGER, sent.handoff.id, ['Create', 'Delete'], { parent, signed });
      await expectNamed(claude, sent.handoff.id, signed ? 'invalid-commit' : 'unauthenticated-commit');
      expect(JSON.stringify(await handoff.show(claude, { task: 'login' }))).not.toContain('Delete');
      if (signed) await repo.rejects('invalid-commit', () => handoff.note(claude, { task: 'login', text: 'Hello' }));
      repo.git('update-ref', LEDGER, tip);
    }
  }
});

test('a commit that changes a report makes verify exit 1', async () => {
  const { repo, report } = await waitingTask();
  forge(repo, REPORTS, report.sha256, ['check', 'chuck']);
  expect(await repo.json('verify')).toMatchObject({
    status: 1,
    data: { problems: [{ report: report.sha256, envelopes: [report.envelope] }] },
  });
});
