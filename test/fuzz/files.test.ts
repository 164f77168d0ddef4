// Files from elsewhere. Each is refused with a code and no ref moved, or taken in as what it truly is.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readBeadsFile, toUtc } from '../../lib/importing/beads-file.js';
import * as handoff from '../../lib/index.js';
import { Segment } from '../../lib/ledger/cache/segment.js';
import { byteDamage, jsonDamage, outcomeOf, runs } from '../support/fuzz.js';
import { exported, relayPair } from '../support/relay.js';
import { PROJECT, sandbox, store } from '../support/sandbox.js';
import { claimedTask } from '../support/scenes.js';
import { LEDGER } from '../support/sharing.js';

const BEADS = readFileSync(join(PROJECT, 'fixtures/beads/issues.jsonl'));
const ISSUES = BEADS.toString()
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const asLines = (issues) => issues.map((issue) => JSON.stringify(issue)).join('\n');

test('damaged bytes of a beads export are read, or refused by their line', async () => {
  const property = fc.property(byteDamage, (damage) => {
    const bytes = damage(BEADS);
    const firstChange = bytes.findIndex((byte, index) => byte !== BEADS[index]);
    const line = bytes
      .subarray(0, firstChange < 0 ? undefined : firstChange)
      .toString('latin1')
      .split('\n').length;
    try {
      readBeadsFile(bytes);
    } catch (error) {
      expect(error).toMatchObject({ kind: 'invalid', data: { line: expect.any(Number) } });
      // A line break that is put in can leave a whole issue before it.
      expect([line, line + 1]).toContain(error.data.line);
    }
  });
  fc.assert(property, runs(200));
});

test('a beads export with any odd field is imported once, or refused by its line', async () => {
  const repo = await store();
  const context = await repo.connect();
  const empty = repo.git('rev-parse', LEDGER);
  const property = fc.asyncProperty(fc.constantFrom(...ISSUES), jsonDamage, async (issue, damage) => {
    const request = { from: 'beads', content: asLines([damage(issue)]) };
    const error = await handoff.importTasks(context, request).then(
      () => undefined,
      (thrown) => thrown,
    );
    if (error) {
      expect(error, error.stack).toMatchObject({ kind: 'invalid', data: { line: 1 } });
      return void expect(repo.git('rev-parse', LEDGER)).toBe(empty);
    }
    expect(await handoff.importTasks(context, request)).toMatchObject({ imported: 0, notes: 0, receipt: null });
    repo.git('update-ref', LEDGER, empty);
  });
  await fc.assert(property, runs(20));
});

test('any graph of beads dependencies is imported whole, cycles and all', async () => {
  const context = await (await store()).connect();
  const link = fc.tuple(fc.nat(6), fc.constantFrom('blocks', 'parent-child', 'waits-for', 'related'));
  const issue = fc.tuple(fc.constantFrom('open', 'closed', 'blocked'), fc.array(link, { maxLength: 3 }));
  let round = 0;
  const property = fc.asyncProperty(
    fc.array(issue, { minLength: 6, maxLength: 6 }),
    fc.nat(5),
    async (graph, first) => {
      const id = (index) => `g${round}-${index}`;
      round++;
      const issues = graph.map(([status, links], index) => ({
        id: id(index),
        title: 'An issue',
        status,
        dependencies: links.map(([target, type]) => ({ depends_on_id: id(target), type })),
      }));
      const count = async (some) =>
        (await handoff.importTasks(context, { from: 'beads', content: asLines(some) })).imported;
      expect([await count(issues.slice(0, first)), await count(issues)]).toEqual([first, 6 - first]);
    },
  );
  await fc.assert(property, runs(5));
});

test('a time of beads is the same instant in any of the spellings of RFC 3339', () => {
  const instant = fc.date({
    min: new Date('0001-01-02T00:00:00Z'),
    max: new Date('9999-12-30T00:00:00Z'),
    noInvalidDate: true,
  });
  const spelling = fc.tuple(
    fc.integer({ min: -1439, max: 1439 }),
    fc.constantFrom(...'Tt '),
    fc.stringMatching(/^\d{0,6}$/),
  );
  const property = fc.property(instant, spelling, (date, [minutes, separator, digits]) => {
    const local = new Date(date.getTime() + minutes * 60_000).toISOString().slice(0, -1).replace('T', separator);
    const offset = `${minutes < 0 ? '-' : '+'}${new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16)}`;
    expect(toUtc('time', `${local}${digits}${minutes === 0 ? 'z' : offset}`)).toBe(date.toISOString());
  });
  fc.assert(property, runs(300));
});

test('a relay export with any value changed is refused', async () => {
  const { a, b } = await relayPair();
  await handoff.replyToStage(a.context, { text: 'Draft' });
  const sent = await exported(a);
  const before = b.refs();
  const property = fc.asyncProperty(jsonDamage, async (damage) => {
    const document = damage(sent);
    // With no stage it is the true export of an earlier time.
    fc.pre(document.stages?.length !== 0 && JSON.stringify(document) !== JSON.stringify(sent));
    expect(await outcomeOf(() => handoff.importRelay(b.context, { document }))).toHaveProperty('code');
  });
  await fc.assert(property, runs(100));
  expect(b.refs()).toBe(before);
  expect((await handoff.importRelay(b.context, { document: sent })).imported).toBe(1);
});

test('a damaged backup or bundle is refused, or holds the very ledger that was saved', async () => {
  const { repo, claude } = await claimedTask();
  const [backup, bundle, damaged] = ['backup', 'bundle', 'damaged'].map((name) => join(repo.box.path, name));
  await handoff.backup(claude, { file: backup });
  repo.git('bundle', 'create', '-q', bundle, '--glob=refs/handoff/*');
  const before = repo.refs();
  const property = fc.asyncProperty(byteDamage, async (damage) => {
    for (const [file, refusal, takeIn] of [
      [backup, 'bad-backup', () => handoff.restore(claude, { file: damaged })],
      [bundle, 'unreadable-copy', () => handoff.sync(claude, { from: damaged, offline: true })],
    ]) {
      writeFileSync(damaged, damage(readFileSync(file)));
      const { value, code } = await outcomeOf(takeIn);
      expect([refusal, 0]).toContain(code ?? value.received);
      expect(repo.refs()).toBe(before);
    }
  });
  await fc.assert(property, runs(8));
});

test('a damaged segment gives the rows that were written, or says that it is damaged', async () => {
  const { path } = sandbox();
  const rows = Array.from({ length: 200 }, (_, index) => [
    `key/${1000 + index}`,
    'é'.repeat((index * 37) % 150) || '1',
  ]);
  Segment.save(path, 'segment', rows);
  const whole = readFileSync(join(path, 'segment'));
  const property = fc.asyncProperty(byteDamage, fc.constantFrom(...rows), async (damage, [key, value]) => {
    const bytes = damage(whole);
    // A head gives each segment's length, and one of another length is never searched.
    fc.pre(bytes.length === whole.length && !bytes.equals(whole));
    writeFileSync(join(path, 'segment'), bytes);
    const segment = new Segment(path, 'segment');
    expect([{ value }, { code: 'cache-damaged' }]).toContainEqual(await outcomeOf(async () => segment.get(key)));
    expect(await outcomeOf(async () => [...segment.scan('')])).toEqual({ code: 'cache-damaged' });
  });
  await fc.assert(property, runs(60));
});
