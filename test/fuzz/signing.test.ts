import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { signEnvelope, verifyEnvelope } from '../../lib/model/envelope.js';
import { parseJson } from '../../lib/shapes.js';
import { canonicalJson } from '../../lib/signing/canonical.js';
import { readKey, readOrCreateKey } from '../../lib/signing/key-file.js';
import { parsePublicKey, toSigningKey } from '../../lib/signing/keys.js';
import { isSignedBy, signerOf, signMessage } from '../../lib/signing/sshsig.js';
import { armor, fields, readFields, unarmor } from '../../lib/signing/wire.js';
import { plans, play } from '../model/histories.js';
import { byteDamage, jsonDamage, outcomeOf, runs, textOf } from '../support/fuzz.js';
import { sandbox } from '../support/sandbox.js';

const keyFrom = (byte) => toSigningKey(Buffer.alloc(32, byte));
const [key, otherKey] = [keyFrom(1), keyFrom(2)];

/** Damages the text of an armored file, or the bytes inside it. */
const armorDamage = (label, text) =>
  fc
    .tuple(byteDamage, fc.boolean())
    .map(([damage, inside]) =>
      inside ? armor(label, damage(unarmor(label, text))) : String(damage(Buffer.from(text))),
    );

test('fields read back as they were written, and a cut gives only whole ones', () => {
  const property = fc.property(fc.array(fc.uint8Array().map(Buffer.from)), fc.nat(60), (values, cut) => {
    const bytes = unarmor('X', armor('X', fields(...values)));
    expect(readFields(bytes, values.length + 1)).toEqual(values);
    const whole = values.filter((_, index) => fields(...values.slice(0, index + 1)).length <= cut);
    expect(readFields(bytes.subarray(0, cut), values.length)).toEqual(whole);
  });
  fc.assert(property, runs(100));
});

test('a signature holds until any byte of it or of its message changes', async () => {
  const message = 'a message';
  const signature = signMessage(key, 'git', message);
  const pairs = fc.oneof(
    fc.tuple(armorDamage('SSH SIGNATURE', signature), fc.constant(message)),
    fc.tuple(
      fc.constant(signature),
      byteDamage.map((damage) => String(damage(Buffer.from(message)))),
    ),
  );
  const property = fc.asyncProperty(pairs, async ([armored, text]) => {
    const intact = armored === signature && text === message;
    expect(await signerOf(armored, 'git', text)).toBe(intact ? key.publicKey : undefined);
    expect(isSignedBy(key.publicKey.line, armored, 'git', text)).toBe(intact);
  });
  await fc.assert(property, { ...runs(400), examples: [[[signature, message]]] });
});

test("we make ssh-keygen's very signature, for any message", async () => {
  const path = join(sandbox().path, 'key');
  const ours = await readOrCreateKey(path);
  const property = fc.property(fc.uint8Array({ maxLength: 300, size: 'max' }), (input) => {
    const theirs = execFileSync('ssh-keygen', ['-q', '-Y', 'sign', '-f', path, '-n', 'git'], {
      input,
      env: { PATH: process.env.PATH },
    });
    expect(signMessage(ours, 'git', input)).toBe(String(theirs));
  });
  fc.assert(property, runs(5));
});

test('a damaged public key is refused, or is read as exactly the key that it now spells', async () => {
  const property = fc.asyncProperty(byteDamage, async (damage) => {
    const blob = damage(key.publicKey.blob);
    const line = `ssh-ed25519 ${blob.toString('base64')}`;
    const { value, code } = await outcomeOf(() => parsePublicKey(`${line} a comment\r\n`));
    const wellFormed = blob.length === 51 && blob.subarray(0, 19).equals(key.publicKey.blob.subarray(0, 19));
    expect(value?.line ?? code).toBe(wellFormed ? line : 'invalid-key');
  });
  await fc.assert(property, runs(200));
});

test('a damaged key file is refused, and never read as another key', async () => {
  const place = sandbox().folder('keys');
  const path = join(place.path, 'key');
  const { fingerprint } = (await readOrCreateKey(path)).publicKey;
  const property = fc.asyncProperty(armorDamage('OPENSSH PRIVATE KEY', place.read('key')), async (text) => {
    writeFileSync(path, text);
    const { value, code } = await outcomeOf(() => readKey(path));
    expect([fingerprint, 'invalid-key']).toContain(value?.publicKey.fingerprint ?? code);
  });
  await fc.assert(property, runs(200));
});

test('JSON is refused exactly when it nests past 32 levels, whatever its strings hold', async () => {
  const text = textOf(['[', ']', '{', '}', '"', '\\', ',']);
  const property = fc.asyncProperty(
    fc.array(fc.option(text), { minLength: 30, maxLength: 35 }),
    text,
    async (keys, leaf) => {
      const nested = keys.reduce((inner, name) => (name === null ? [leaf, inner] : { [name]: inner }), leaf);
      const outcome = await outcomeOf(() => parseJson(JSON.stringify(nested), 'it'));
      expect(outcome).toEqual(keys.length > 32 ? { code: 'too-large' } : { value: nested });
    },
  );
  await fc.assert(property, runs(60));
});

test('canonical JSON keeps the value, and does not depend on the order of keys', () => {
  const reversed = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
  const property = fc.property(fc.json({ stringUnit: 'binary', maxDepth: 3 }), (json) => {
    const text = canonicalJson(JSON.parse(json));
    expect(JSON.parse(text)).toStrictEqual(JSON.parse(json));
    expect(canonicalJson(JSON.parse(json, reversed))).toBe(text);
  });
  fc.assert(property, runs(200));
});

/** One signed envelope of each type that a history holds. */
function sampleEnvelopes() {
  const tried = fc.sample(plans, { numRuns: 3, seed: 1 }).flatMap((plan) => [...play(plan)]);
  const byType = new Map(
    tried.flatMap(({ command }) => command.envelopes).map(({ payload }) => [payload.type, payload]),
  );
  return [...byType.values()].map((payload) =>
    signEnvelope({ ...payload, author: { ...payload.author, key: key.publicKey.fingerprint } }, key),
  );
}

const envelopes = fc.constantFrom(...sampleEnvelopes());

test('an envelope verifies only as the exact bytes that were signed', async () => {
  const canonicalDamage = jsonDamage.map((damage) => (bytes) => Buffer.from(JSON.stringify(damage(JSON.parse(bytes)))));
  const spaced = fc.constant((bytes) => Buffer.concat([bytes, Buffer.from(' ')]));
  const changes = fc.oneof(byteDamage, canonicalDamage, spaced, fc.constant(Buffer.from));
  const property = fc.asyncProperty(envelopes, changes, async (envelope, change) => {
    const bytes = change(envelope.bytes);
    const { value } = await outcomeOf(() => verifyEnvelope(bytes));
    expect(value?.id).toBe(bytes.equals(envelope.bytes) ? envelope.id : undefined);
  });
  await fc.assert(property, runs(400));
});

test('whatever can be signed verifies, and only under the key that it names', async () => {
  const property = fc.asyncProperty(envelopes, jsonDamage, async (envelope, damage) => {
    const payload = damage({ ...envelope.payload, meta: { any: ['thing'] } });
    const { value: signed } = await outcomeOf(() => signEnvelope(payload, key));
    if (!signed) return;
    expect((await verifyEnvelope(signed.bytes)).payload).toEqual(payload);
    expect(await outcomeOf(() => verifyEnvelope(signEnvelope(payload, otherKey).bytes))).toEqual({
      code: 'bad-signature',
    });
  });
  await fc.assert(property, runs(300));
});
