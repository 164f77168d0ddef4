import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { requireKey } from '../../lib/ledger/context.js';
import { transact } from '../../lib/ledger/transaction.js';
import { originOf } from '../../lib/model/rules/relay/state.js';
import { replyToStage } from '../../lib/relay/answer.js';
import { importRelay } from '../../lib/relay/exchange.js';
import { initRelay } from '../../lib/relay/init.js';
import { listRelays, relayStatus } from '../../lib/relay/status.js';
import { canonicalJson, digestOf } from '../../lib/signing/canonical.js';
import { signMessage } from '../../lib/signing/sshsig.js';
import { exported, GUIDE, pass, pin, relayPair, replyAndPass, sideOf, twoStores } from '../support/relay.js';
import { sandbox, sharedStore } from '../support/sandbox.js';

/** An export in which every digest is right again, and whose stages from `from` on are signed by `signer`. */
function resigned(document, signer, from = 0) {
  const digest = digestOf(document.definition);
  let previous = originOf({ digest, keys: document.keys });
  const stages = document.stages.map(({ signature, ...given }, index) => {
    const fields = { ...given, definition: digest, previous };
    const signed = signMessage(requireKey(signer.context), 'git-handoff-relay', canonicalJson(fields));
    const stage = index < from ? { ...given, signature } : { ...fields, signature: signed };
    previous = digestOf(stage);
    return stage;
  });
  return { ...document, digest, stages };
}

const stage = (id, participant) => ({
  stage: id,
  participant,
  invocation: 'a'.repeat(32),
  source: 'agent',
  disposition: 'complete',
  text: 'Made up',
});

describe('init', () => {
  let a, b;
  const box = sandbox(afterAll);
  beforeAll(async () => {
    ({ a, b } = await twoStores(box));
  });

  test.each([
    ['goal', { goal: undefined }],
    ['task_id', { task_id: '../up' }],
    ['max_rounds', { max_rounds: 0 }],
    ['timeout', { timeout: '180' }],
    ['participants', { participants: ['writer', 'writer'] }],
    ['participants', { participants: ['writer', 'reviewer', 'third'] }],
    ['steps', { steps: [] }],
    ['steps.1.id', { steps: [GUIDE.steps[0], GUIDE.steps[0]] }],
    ['steps.0.principal', { steps: [{ ...GUIDE.steps[0], principal: 'stranger' }] }],
    ['steps.0.command', { steps: [{ ...GUIDE.steps[0], command: 'make' }] }],
    ['runner', { runner: 'sh' }],
  ])('names the bad field %s', async (field, changes) => {
    const error = await a.rejects('invalid-field', () => pin(a, b, { ...GUIDE, ...changes }));
    expect(error.message).toContain(`'${field}'`);
  });

  test('refuses names and keys that do not fit the task file', async () => {
    const init = (principal, name, publicKey) => () =>
      initRelay(a.context, { definition: GUIDE, principal, peer: { name, publicKey } });
    await a.rejects('invalid-field', init('stranger', 'reviewer', b.publicKey));
    await a.rejects('invalid-field', init('writer', 'writer', b.publicKey));
    await a.rejects('invalid-field', init('writer', 'reviewer', a.publicKey));
    await a.rejects('invalid-key', init('writer', 'reviewer', 'SHA256:abc'));
  });

  test('gives both sides one digest, repeats without writing, and replaces nothing', async () => {
    const first = await pin(a, b);
    const reordered = Object.fromEntries(Object.entries(GUIDE).reverse());
    expect((await pin(b, a, reordered)).relay.digest).toBe(first.relay.digest);
    const refs = a.refs();
    expect((await pin(a, b)).receipt).toEqual({ ...first.receipt, replayed: true });
    expect(a.refs()).toBe(refs);

    const stranger = await sideOf(box.repo('stranger', 'stranger'), 'reviewer');
    await a.rejects('relay-exists', () => pin(a, b, { ...GUIDE, goal: 'Another goal.' }));
    await a.rejects('relay-exists', () => pin(a, stranger));
    await a.rejects('relay-exists', () => pin({ ...a, name: 'reviewer' }, { ...b, name: 'writer' }));
    expect((await handoff.listKeys(a.context)).keys).toHaveLength(1);
  });
});

describe('import', () => {
  // The reviewer holds the draft and its review. `sent` also has the writer's revision.
  let a, b, stranger, sent;
  const box = sandbox(afterAll);
  beforeAll(async () => {
    ({ a, b } = await relayPair({}, box));
    stranger = await sideOf(box.repo('stranger', 'stranger'), 'writer');
    await replyAndPass(a, b, 'Draft');
    await replyAndPass(b, a, 'Review');
    // A signed reply must be stored as it is, even where it names a folder of the receiver's.
    await replyToStage(a.context, { text: `Revision of ${b.path}/guide.md` });
    sent = await exported(a);
  });
  const withStages = (...stages) => ({ ...sent, stages });
  const edited = (index, changes) => withStages(...sent.stages.with(index, { ...sent.stages[index], ...changes }));
  const otherGoal = () => ({ ...sent, definition: { ...GUIDE, goal: 'Another goal.' } });

  test.each([
    ['a changed definition', 'definition-changed', otherGoal],
    ['a changed definition, signed anew', 'definition-changed', () => resigned(otherGoal(), a)],
    [
      'a stage signed for another definition',
      'definition-changed',
      () => withStages(...sent.stages.with(2, resigned(otherGoal(), a).stages[2])),
    ],
    ['a changed reply', 'bad-signature', () => edited(2, { text: 'Other' })],
    ['a changed disposition', 'bad-signature', () => edited(2, { disposition: 'decline' })],
    ["the sender's own history, signed anew", 'history-changed', () => resigned(edited(0, { text: 'Other' }), a)],
    ["the receiver's history, signed anew", 'history-changed', () => resigned(edited(1, { text: 'Praise' }), a, 1)],
    [
      'a stage from another history',
      'history-changed',
      () => withStages(...sent.stages.with(2, resigned(edited(0, { text: 'Other' }), a).stages[2])),
    ],
    ["a stranger's signature", 'bad-signature', () => resigned(sent, stranger, 2)],
    ["a stranger's keys", 'wrong-peer', () => resigned({ ...sent, keys: [stranger.publicKey, b.publicKey] }, stranger)],
    ['another participant', 'wrong-peer', () => resigned(edited(2, { participant: 'reviewer' }), a, 2)],
    ['a gap', 'stage-out-of-order', () => resigned(withStages(sent.stages[0], sent.stages[2]), a, 1)],
    ['only the new stage', 'stage-out-of-order', () => resigned(withStages(sent.stages[2]), a)],
    ['a wrong order', 'stage-out-of-order', () => resigned(withStages(...sent.stages.toReversed()), a)],
    [
      "a stage in the receiver's name",
      'forged-stage',
      () => resigned(withStages(...sent.stages, stage('verify', 'reviewer')), a, 3),
    ],
    [
      'a stage after a stop in the same file',
      'relay-stopped',
      () => resigned(withStages(...edited(2, { disposition: 'decline' }).stages, stage('verify', 'reviewer')), a, 2),
    ],
    ['a reply over the limit', 'too-large', () => resigned(edited(2, { text: 'x'.repeat(262_145) }), a, 2)],
  ])('refuses %s', async (_what, code, make) => {
    await b.rejects(code, () => importRelay(b.context, { document: make() }));
  });

  test.each([
    ['stages.2.disposition', () => edited(2, { disposition: 'fine' })],
    ['stages.2.checkpoint', () => edited(2, { checkpoint: 'abc' })],
    ['definition.timeout', () => ({ ...sent, definition: { ...GUIDE, timeout: undefined } })],
    ['format', () => ({ ...sent, format: 2 })],
  ])('names the bad field %s', async (field, make) => {
    const error = await b.rejects('invalid-field', () => importRelay(b.context, { document: make() }));
    expect(error.data.field).toBe(field);
  });

  test("the ledger's own rules refuse a stage that its participant did not sign", async () => {
    const reply = resigned(sent, b, 2).stages[2];
    const decide = () => [{ type: 'stage', subject: null, preconditions: {}, body: { relay: 'guide', reply } }];
    await b.rejects('bad-signature', () => transact(b.context, { verb: 'test', request: {}, decide }));
  });

  test('a replay returns the first receipt, and writes nothing', async () => {
    const first = await importRelay(b.context, { document: sent });
    expect(first).toMatchObject({ imported: 1, receipt: { replayed: false } });
    await replyToStage(b.context, { text: 'Verified' });
    const refs = b.refs();
    const again = await importRelay(b.context, { document: sent, operation: 'another' });
    expect(again).toMatchObject({ imported: 0, receipt: { ...first.receipt, replayed: true } });
    expect(b.refs()).toBe(refs);
    const beyond = resigned(withStages(...(await exported(b)).stages, stage('encore', 'writer')), a, 4);
    await b.rejects('relay-complete', () => importRelay(b.context, { document: beyond }));
  });
});

test('a stop reaches the peer, and nothing follows or replaces it', async () => {
  const steps = [GUIDE.steps[0], GUIDE.steps[2], GUIDE.steps[1]];
  const { a, b } = await relayPair({ steps });
  expect((await replyAndPass(a, b, 'For whom?', 'question')).relay.state).toBe('stopped');
  const sent = await exported(a);
  const [stop] = sent.stages;
  const imports = (stages, from) => () => importRelay(b.context, { document: resigned({ ...sent, stages }, a, from) });
  await b.rejects('relay-stopped', imports([stop, stage('revise', 'writer')], 1));
  await b.rejects('history-changed', imports([{ ...stop, disposition: 'complete' }], 0));
  for (const side of [a, b]) await side.rejects('relay-stopped', () => replyToStage(side.context, { text: 'More' }));
});

test('two sides that share a ledger end at one relay, and sync carries its stages', async () => {
  const shared = await sharedStore();
  const [a, b] = [await sideOf(shared.a, 'writer'), await sideOf(shared.b, 'reviewer')];
  await pin(a, b);
  await pin(b, a);
  await replyToStage(a.context, { text: 'Draft' });
  for (const side of [a, b]) await handoff.sync(side.context);
  await replyToStage(b.context, { text: 'Review' });
  // The review reaches the writer twice: by file, and then by sync.
  await pass(b, a);
  await replyToStage(a.context, { text: 'Revision' });
  for (const side of [b, a, b]) await handoff.sync(side.context);

  const { relays } = await listRelays(b.context);
  expect(relays).toMatchObject([{ principal: 'reviewer', state: 'ready' }]);
  expect(relays[0].stages.map(({ text }) => text)).toEqual(['Draft', 'Review', 'Revision']);
  expect((await relayStatus(a.context)).relay.stages).toEqual(relays[0].stages);
  expect((await handoff.log(b.context, { limit: 0 })).entries.filter(({ setAside }) => setAside)).toEqual([]);
  await b.ok('verify');
});
