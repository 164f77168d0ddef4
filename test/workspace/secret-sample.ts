// Measures the check for secrets, for the figures in docs/privacy.md:
//   npx vitest run --config test/vitest.config.ts --project secrets
// SHOW_ALARMS=1 also prints where each alarm is, for labelling.
import { generateKeyPairSync } from 'node:crypto';
import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { findSecret, findSecretAmong } from '../../lib/workspace/secrets.js';
import { noise } from '../support/privacy.js';
import { PROJECT, sandbox } from '../support/sandbox.js';

const TEXT_FILE = /\.(?:[cm]?[jt]s|json|md|txt|ya?ml|toml|ini|env|sh|py|html|log|[157])$/;
const ROUNDS = 20;

const base64url = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
const hex = (length, seed) =>
  Buffer.from(noise(length, seed), 'base64')
    .toString('hex')
    .slice(3, length + 3);

/** Each makes a fake secret from a seed. */
const KINDS = {
  'Tokens with a known prefix': [
    (seed) => `ghp_${noise(36, seed)}`,
    (seed) => `sk_live_${noise(24, seed)}`,
    (seed) => `sk-ant-api03-${noise(93, seed)}AA`,
    (seed) => `npm_${noise(36, seed)}`,
    (seed) => `dop_v1_${hex(64, seed)}`,
  ],
  'JWTs and private keys': [
    (seed) => `${base64url({ alg: 'HS256' })}.${base64url({ sub: seed })}.${noise(43, seed)}`,
    () => generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }),
  ],
  'Random keys with no prefix': [(seed) => noise(32, seed), (seed) => hex(40, seed)],
  "Passwords in a person's style": [
    (seed) => `Harbour${seed}!`,
    (seed) => `maple-otter-${'lantern'.slice(0, 4 + (Number(seed) % 4))}`,
    (seed) => ['swordfish', 'marmalade', 'tangerine'][Number(seed) % 3],
  ],
};

/** Each gives a text that discloses the secret, and the environment of the command that printed it. */
const PLACES = {
  'Alone in a line': (secret) => [`connecting with ${secret} now`],
  '`DB_PASSWORD=…`': (secret) => [`HOME=/home/app\nDB_PASSWORD=${secret}\nTERM=xterm`],
  'JSON `"password"`': (secret) => [JSON.stringify({ user: 'app', password: secret })],
  'In a URL': (secret) => [`postgres://app:${encodeURIComponent(secret)}@db.internal/app`],
  'Value of a variable': (secret) => [`${secret}\n`, { MY_API_TOKEN: secret }],
};

test('hits on planted secrets', async () => {
  const rows = [['Secret', ...Object.keys(PLACES)]];
  for (const [kind, makers] of Object.entries(KINDS)) {
    const secrets = makers.flatMap((make) => Array.from({ length: ROUNDS }, (_, round) => make(String(round))));
    const row = [kind];
    for (const place of Object.values(PLACES)) {
      const found = await Promise.all(secrets.map((secret) => findSecret(...place(secret))));
      row.push(`${found.filter(Boolean).length}/${secrets.length}`);
    }
    rows.push(row);
  }
  console.log(rows.map((row) => `| ${row.join(' | ')} |`).join('\n'));
  expect(rows).toHaveLength(1 + Object.keys(KINDS).length);
});

function filesIn(root) {
  return readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && TEXT_FILE.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => !/\/\.(?:vite|cache)/.test(path))
    .map((path) => ({ name: relative(root, path), text: readFileSync(path, 'latin1') }));
}

/** What tools print, with a throwaway HOME and environment. */
async function logs() {
  const place = sandbox().folder('logs');
  const lines = [
    'npm ls --all --long --offline',
    'npm config list --long --offline',
    'node_modules/.bin/biome check --verbose lib/workspace',
    'git -c safe.directory="*" log --stat -n 200',
    'node -p "process.config"',
    'env',
  ];
  const texts = [];
  for (const name of lines)
    texts.push({ name, text: (await place.exec('sh', ['-c', `${name} 2>&1`], { cwd: PROJECT })).stdout });
  return texts;
}

const npmFolder = () => dirname(dirname(realpathSync(join(dirname(process.execPath), 'npm'))));

test.each([
  ["the project's node_modules", () => filesIn(join(PROJECT, 'node_modules'))],
  ["npm's own files", () => filesIn(npmFolder())],
  ['logs', logs],
])('alarms on %s', async (name, read) => {
  const texts = await read();
  const alarms = [];
  for (const item of texts) if (await findSecret(item.text)) alarms.push(item);
  const size = texts.reduce((sum, { text }) => sum + text.length, 0);
  console.log(`| ${name} | ${texts.length} | ${(size / 2 ** 20).toFixed(1)} MiB | ${alarms.length} |`);
  for (const { name, text } of process.env.SHOW_ALARMS ? alarms : []) {
    const found = await findSecretAmong(text.match(/.{1,300}/g).map((line) => ({ text: line })));
    console.log(name, found?.kind ?? (await findSecret(text)), found?.text.trim());
  }
  expect(size).toBeGreaterThan(0);
});
