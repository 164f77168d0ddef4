// What was stored in any released format must open, whole, in every later release.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { FORMAT } from '../../lib/model/format.js';
import { KEPT_REFS } from '../../lib/model/layout.js';
import { STATEMENT_TYPES } from '../../lib/model/rules/apply.js';
import { sandbox } from '../support/sandbox.js';
import { LEDGER } from '../support/sharing.js';
import { connect, fixturePath, readings } from './readings.js';

async function restored(format) {
  const repo = sandbox().repo();
  const context = await connect(repo, 'claude');
  await handoff.restore(context, { file: fixturePath(format, 'bundle') });
  return { repo, context };
}

describe.each(Array.from({ length: FORMAT }, (_, index) => index + 1))('the fixture of format %i', (format) => {
  test('verifies, reads as it did when it was made, and takes a write', async () => {
    const { context } = await restored(format);
    expect(await handoff.verify(context)).toMatchObject({ valid: true, reports: { corrupt: 0 } });
    expect(await readings(context)).toMatchObject(JSON.parse(readFileSync(fixturePath(format, 'json'), 'utf8')));
    expect((await handoff.reconcile(context)).operations).toMatchObject([{ operation: 'lost', outcome: 'unknown' }]);
    await handoff.note(context, { task: 'open', text: 'Years later' });
    expect((await handoff.verify(context)).valid).toBe(true);
  });

  test('gives back its carried work', async () => {
    const { repo, context } = await restored(format);
    repo.git('checkout', '-q', '--detach', repo.git('rev-list', '--max-parents=0', '--glob=refs/handoff/work/*'));
    await handoff.resume(context, { task: 'carried', apply: true, offline: true });
    expect(repo.read('draft.txt')).toBe('Half done\n');
  });
});

test("the present format's fixture uses every type of envelope", async () => {
  const { repo, context } = await restored(FORMAT);
  repo.git('update-ref', LEDGER, repo.git('for-each-ref', '--format=%(objectname)', KEPT_REFS));
  expect((await handoff.verify(context)).valid).toBe(true);
  const { entries } = await handoff.log(context, { limit: 0 });
  expect(new Set(entries.map(({ type }) => type))).toEqual(new Set(STATEMENT_TYPES));
  expect(entries.filter(({ setAside }) => setAside)).toHaveLength(1);
});
