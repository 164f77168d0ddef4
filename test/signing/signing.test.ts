import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import nacl from 'tweetnacl';
import { describe, expect, test } from 'vitest';
import { canonicalJson } from '../../lib/signing/canonical.js';
import { readKey, readOrCreateKey } from '../../lib/signing/key-file.js';
import { signerOf, signMessage } from '../../lib/signing/sshsig.js';
import { armor, fields, readFields, unarmor } from '../../lib/signing/wire.js';
import { sandbox } from '../support/sandbox.js';

describe('canonical bytes, against the vectors of RFC 8785', () => {
  test('primitives (section 3.2.2)', () => {
    const input = String.raw`{
      "numbers": [333333333.33333329, 1E30, 4.50, 2e-3, 0.000000000000000000000000001],
      "string": "\u20ac$\u000F\u000aA'\u0042\u0022\u005c\\\"\/",
      "literals": [null, true, false]
    }`;
    expect(canonicalJson(JSON.parse(input))).toBe(
      '{"literals":[null,true,false],"numbers":[333333333.3333333,1e+30,4.5,0.002,1e-27],' +
        '"string":"€$\\u000f\\nA\'B\\"\\\\\\\\\\"/"}',
    );
  });

  test('keys sort by UTF-16 code unit (section 3.2.3)', () => {
    const sorted = ['\r', '1', '\u0080', '\u00f6', '\u20ac', '\ud83d\ude00', '\ufb33'];
    const value = Object.fromEntries(sorted.toReversed().map((key) => [key, 0]));
    expect(canonicalJson(value)).toBe(`{${sorted.map((key) => `${JSON.stringify(key)}:0`).join(',')}}`);
  });

  test.each([
    ['8000000000000000', '0'],
    ['0000000000000001', '5e-324'],
    ['7fefffffffffffff', '1.7976931348623157e+308'],
    ['4340000000000000', '9007199254740992'],
    ['4430000000000000', '295147905179352830000'],
    ['44b52d02c7e14af6', '1e+23'],
    ['444b1ae4d6e2ef50', '1e+21'],
    ['3eb0c6f7a0b5ed8c', '9.999999999999997e-7'],
    ['3eb0c6f7a0b5ed8d', '0.000001'],
  ])('the number %s (appendix B)', (bits, text) => {
    expect(canonicalJson(Buffer.from(bits, 'hex').readDoubleBE())).toBe(text);
  });

  test.each([{ a: Number.NaN }, { a: [Number.POSITIVE_INFINITY] }, { a: '\ud83d' }, { '\ude00': 1 }])(
    'a value with no canonical form is refused: %o',
    (value) => expect(() => canonicalJson(value)).toThrow(expect.objectContaining({ code: 'invalid-field' })),
  );
});

describe('signatures', () => {
  const MESSAGE = 'a message\n';
  const SIGNED = Buffer.concat([
    Buffer.from('SSHSIG'),
    fields('git-handoff', '', 'sha512', createHash('sha512').update(MESSAGE).digest()),
  ]);

  async function machine() {
    const place = sandbox().folder('keys');
    const path = join(place.path, 'key');
    return { place, path, key: await readOrCreateKey(path) };
  }

  test('tweetnacl accepts ours, and makes the same bytes', async () => {
    const { key } = await machine();
    const raw = unarmor('SSH SIGNATURE', signMessage(key, 'git-handoff', MESSAGE)).subarray(-64);
    expect(nacl.sign.detached.verify(SIGNED, raw, key.publicKey.raw)).toBe(true);
    expect(Buffer.from(nacl.sign.detached(SIGNED, nacl.sign.keyPair.fromSeed(key.seed).secretKey))).toEqual(raw);
  });

  test('ssh-keygen reads our key, and accepts our signature', async () => {
    const { place, path, key } = await machine();
    expect(statSync(path).mode & 0o777).toBe(0o600);
    expect((await place.exec('ssh-keygen', ['-y', '-f', path])).stdout).toContain(key.publicKey.line);
    place.write('signers', `us ${key.publicKey.line}\n`);
    place.write('sig', signMessage(key, 'git-handoff', MESSAGE));
    const args = ['-Y', 'verify', '-f', 'signers', '-I', 'us', '-n', 'git-handoff', '-s', 'sig'];
    expect((await place.exec('ssh-keygen', args, { input: MESSAGE })).stdout).toContain(key.publicKey.fingerprint);
    expect((await place.exec('ssh-keygen', args, { input: 'another' })).status).not.toBe(0);
  });

  test("we read ssh-keygen's key, with CRLF too, and accept its signature", async () => {
    const place = sandbox().folder('keys');
    await place.exec('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', 'key']);
    const { stdout } = await place.exec('ssh-keygen', ['-Y', 'sign', '-f', 'key', '-n', 'git'], { input: MESSAGE });
    const { line } = await signerOf(stdout, 'git', MESSAGE);
    expect(place.read('key.pub')).toContain(line);
    const saved = place.write('saved', `\ufeff${place.read('key').replaceAll('\n', '\r\n')}`);
    expect(readKey(saved).publicKey.line).toBe(line);
  });

  test('a key with a passphrase is refused by name', async () => {
    const place = sandbox().folder('keys');
    await place.exec('ssh-keygen', ['-q', '-t', 'ed25519', '-a', '1', '-N', 'a passphrase', '-f', 'key']);
    expect(() => readKey(join(place.path, 'key'))).toThrow(/without a passphrase/);
  });

  test('one holds only for its own namespace and message, and no character of it can change', async () => {
    const { key } = await machine();
    const signature = signMessage(key, 'git-handoff', MESSAGE);
    expect(await signerOf(signature, 'git-handoff', MESSAGE)).toBe(key.publicKey);
    expect(await signerOf(signature, 'git', MESSAGE)).toBeUndefined();
    expect(await signerOf(signature, 'git-handoff', 'another')).toBeUndefined();
    for (const [index, char] of [...signature].entries()) {
      const changed = [...signature].with(index, char === 'A' ? 'B' : 'A').join('');
      expect(await signerOf(changed, 'git-handoff', MESSAGE), `character ${index}`).toBeUndefined();
    }
  });

  test('a second signature made by adding the group order is refused', async () => {
    const { key } = await machine();
    const bytes = unarmor('SSH SIGNATURE', signMessage(key, 'git-handoff', MESSAGE));
    const [, raw] = readFields(readFields(bytes.subarray(10), 5)[4], 2);
    const order = 2n ** 252n + 27742317777372353535851937790883648493n;
    const scalar = BigInt(`0x${Buffer.from(raw.subarray(32)).reverse().toString('hex')}`) + order;
    Buffer.from(scalar.toString(16).padStart(64, '0'), 'hex').reverse().copy(raw, 32);
    expect(nacl.sign.detached.verify(SIGNED, raw, key.publicKey.raw)).toBe(true);
    expect(await signerOf(armor('SSH SIGNATURE', bytes), 'git-handoff', MESSAGE)).toBeUndefined();
  });
});
