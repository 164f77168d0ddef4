// Damages each kind of private file at random. Every command must give the answer that it gave before, or an error that
// names the damage, and nothing invalid may be signed.
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { saveIntent } from '../../lib/ledger/intents.js';
import { shell, visitor } from '../agents/events.js';
import { byteDamage, outcomeOf, runs } from '../support/fuzz.js';
import { problemsAt, sharedTask } from '../support/sharing.js';

/** Each kind of file, and the errors that damage to it may cause. */
const KINDS = [
  [/^cache\/.*\/[0-9a-f]{40}$/, []],
  [/\.segment$/, []],
  [/^intents\//, ['intent-damaged']],
  [/^guard\/marks\//, []],
  [/^guard\/resumes\//, []],
  [/^clone-id$/, []],
  [/^clone-place$/, []],
  [/^reports\//, ['report-corrupt']],
  [/\.lock$/, []],
];

/** A clone with a claim, a private report, a handoff that waits in a worktree, and a push whose outcome is unknown. */
async function busyClone() {
  const { remote, a, ca, cb } = await sharedTask();
  await handoff.add(ca, { id: 'held', title: 'Held', body: 'long '.repeat(12_000), require: ['true'], claim: true });
  const { report } = await handoff.capture(ca, { command: ['sh', '-c', 'echo private'], private: true });
  await handoff.capture(ca, { command: ['true'] });
  const worktree = a.worktree('side');
  const [sender, receiver] = [visitor(worktree, 'pi', 's1'), visitor(worktree, 'codex', 's2')];
  await handoff.add(await sender.context(), { id: 'passed', title: 'Passed on', claim: true });
  await handoff.yieldTask(await sender.context(), { task: 'passed', next: 'Go on' });
  await receiver.answer(shell('git handoff resume passed'));
  await handoff.sync(ca);
  const { commit } = await handoff.status(ca);
  const { key, time } = (await handoff.log(ca)).entries.at(-1);
  const effect = { kind: 'push', base: commit, commit, envelopes: ['0'.repeat(64)] };
  saveIntent(ca.repository, { operation: 'lost', key, agent: 'claude', verb: 'claim', time, effect });
  for (const name of ['local', 'remote']) a.write(`.git/handoff/${name}.lock`, String(process.pid));

  const now = new Date();
  const context = { ...ca, now: () => now };
  const stateOf = ({ task }) => [task.id, task.state, task.claim?.generation];
  const commands = {
    status: async () => ({ ...(await handoff.status(context)), sharing: null }),
    list: () => handoff.list(context),
    ready: async () => (await handoff.ready(context)).tasks,
    show: () => handoff.show(context, { task: 'held' }),
    log: () => handoff.log(context),
    cat: () => handoff.cat(context, { sha256: report.sha256 }),
    guard: () => sender.denial(),
    reconcile: async () => (await handoff.reconcile(context)).operations.map((each) => [each.operation, each.outcome]),
    claim: async () => stateOf(await handoff.claim(context, { task: 'task' })),
    done: async () => stateOf(await handoff.done(context, { task: 'held' })),
    sync: async () => (await handoff.sync(context)).setAside,
  };
  return { remote, a, cb, commands };
}

/** The files under a folder, and a function that puts them back. The folder itself stays, or it would be a copy. */
function remember(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  const files = new Map(names.map((name) => [name, readFileSync(join(folder, name))]));
  const restore = () => {
    for (const name of readdirSync(folder)) rmSync(join(folder, name), { recursive: true });
    for (const [name, bytes] of files) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), bytes);
    }
  };
  return { files, restore };
}

test('with any private file damaged, each command is right or names the damage, and signs nothing invalid', async () => {
  const { remote, a, cb, commands } = await busyClone();
  const folder = join(a.path, '.git/handoff');
  const refFolders = [join(remote.path, 'refs'), join(a.path, '.git/refs'), join(cb.repository.commonDir, 'refs')];
  const memories = [folder, ...refFolders].map(remember);
  const { files } = memories[0];
  const expected = {};
  for (const [name, command] of Object.entries(commands)) expected[name] = { value: await command() };
  expect(expected.guard.value).toContain('handed off');

  // Whatever no kind names is damaged too, so that a new kind of file is covered from the start.
  const others = { test: (name) => !KINDS.some(([pattern]) => pattern.test(name)) };
  const damages = fc.oneof({ arbitrary: byteDamage, weight: 5 }, { arbitrary: fc.constant(() => ''), weight: 1 });
  for (const [index, [pattern, codes]] of [...KINDS, [others, []]].entries()) {
    const names = [...files.keys()].filter((name) => pattern.test(name));
    expect(names, String(pattern)).not.toEqual([]);
    const property = fc.asyncProperty(damages, async (damage) => {
      for (const { restore } of memories) restore();
      for (const name of names) {
        const bytes = files.get(name);
        writeFileSync(join(folder, name), damage(bytes.length > 0 ? bytes : Buffer.from('empty')));
      }
      for (const [name, command] of Object.entries(commands)) {
        const outcome = await outcomeOf(command);
        if (!codes.includes(outcome.code)) expect(outcome, `${name}, after ${names}`).toEqual(expected[name]);
      }
      await handoff.sync(cb);
      expect(await problemsAt(cb)).toEqual([]);
    });
    const { seed, ...count } = runs(2);
    await fc.assert(property, { ...count, ...(seed && { seed: seed + index }), endOnFailure: true });
  }
}, 600_000);
