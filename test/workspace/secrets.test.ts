import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { findSecret } from '../../lib/workspace/secrets.js';
import { noise, TOKEN } from '../support/privacy.js';

const PEM = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });

test.each(
  Object.entries({
    Anthropic: `sk-ant-api03-${noise(93)}AA`,
    OpenAI: `sk-proj-${noise(48)}`,
    'older OpenAI': `sk-${noise(48)}`,
    Google: `AIza${noise(35)}`,
    GitHub: TOKEN,
    'fine-grained GitHub': `github_pat_${noise(22)}_${noise(59)}`,
    GitLab: `glpat-${noise(20)}`,
    'AWS id': `AKIA${noise(16).toUpperCase()}`,
    'AWS secret': `aws_secret_access_key = ${noise(40)}`,
    Slack: `xoxb-${'1'.repeat(12)}-${'2'.repeat(12)}-${noise(24)}`,
    npm: `npm_${noise(36)}`,
    PEM,
    'PEM in JSON': JSON.stringify({ key: PEM }),
    'bearer header': `Authorization: Bearer ${noise(24)}`,
    'basic header': `authorization: Basic ${noise(24)}`,
    'web URL': `https://deploy:${noise(8)}@localhost/repo.git`,
    'database URL': `redis://:${noise(8)}!@db:6379`,
    'curl login': `curl -sS -u deploy:${noise(8)} localhost`,
    Stripe: `sk_live_${noise(24)}`,
    JWT: `eyJ${noise(17)}.eyJ${noise(30)}.${noise(43)}`,
    PyPI: `pypi-AgE${noise(60)}`,
    variable: 'DB_PASSWORD=tangerine',
    'generated password': ['DB_PASSWORD', 'f55CclUHgN<of@qQ'].join('='),
    'password that starts as a placeholder': ['DB_PASSWORD', '$9kQ{z*Lw2'].join('='),
    'password with a dot': ['DB_PASSWORD', 'Summer.Rain2024'].join('='),
    'address of a link': `\x1b]8;;https://example.com/?t=${TOKEN}\x07here\x1b]8;;\x07`,
    'quoted variable': `export SIGNING_KEY="${noise(20)}"`,
    JSON: JSON.stringify({ apiKey: noise(20) }),
    'JSON in JSON': JSON.stringify(JSON.stringify({ password: noise(9) })),
    YAML: `client_secret: ${noise(20)}`,
    flag: `deploy --token ${noise(20)}`,
    query: `https://example.com/?access_token=${noise(20)}&page=2`,
    'connection string': `Server=db;Password=${noise(9)};Timeout=3`,
    'stock log-in on a far host': ['postgres://postgres', 'postgres@db.acme.io/app'].join(':'),
    'stock log-in on a host that only starts as localhost': ['postgres://root', 'root@localhost.acme.io'].join(':'),
    coloured: `\x1b[1m${TOKEN}`,
    escaped: `line\\n${TOKEN}`,
  }),
)('finds a secret: %s', async (_name, secret) => {
  expect(await findSecret(`The output was ${secret} just now`)).toMatch(/^an? /);
});

test.each([
  'Fix the bearer token check in sk-learn-pipeline-configuration-loader',
  `commit ${'3fa9c1d2e0'.repeat(4)} and sha256:${'ab'.repeat(32)}`,
  'curl -H "Authorization: Bearer $GITHUB_TOKEN" https://example.com:8080/a@b',
  'postgres://user:$PASSWORD@db/app, ssh://git@example.com/repo and https://user:***@example.com',
  'curl -u me:$TOKEN localhost; curl --user user:password localhost',
  'postgresql://postgres:postgres@localhost:5432/test, amqp://guest:guest@127.0.0.1 and mysql://app:app@db/app',
  'curl -u admin:admin http://localhost:3000',
  'POSTGRES_PASSWORD=postgres DB_PASSWORD=$DB_PASSWORD API_TOKEN=<your-token> TOKEN_FILE=/run/secrets/token1',
  'password: string; const token = process.env.API_TOKEN; f({ password: a?b.slice(1):c, token: e.tokens.length-1 })',
  `{"nextPageToken": "${noise(20)}", "sortKey": "${noise(20)}", "max_tokens": 1000000}`,
  'docker run -u 1000:1000 image',
  'Parse the -----BEGIN PRIVATE KEY----- header',
  `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI${noise(43)}`,
])('raises no alarm at: %s', async (text) => {
  expect(await findSecret(text)).toBeUndefined();
});

test('finds a secret in UTF-16, and one that lies across two chunks of binary output', async () => {
  expect(await findSecret(Buffer.from(TOKEN, 'utf16le'))).toBe('a GitHub token');
  expect(await findSecret(Buffer.concat([Buffer.alloc(512 * 1024 - 20, 0xff), Buffer.from(TOKEN)]))).toBe(
    'a GitHub token',
  );
});

test.each([
  ['dbPass', noise(12)],
  ['MY_API_TOKEN', `/a8Kd92/${noise(20)}`],
])('finds the value of %s', async (name, value) => {
  expect(await findSecret(`${value}\n`, { [name]: value })).toBe(`the value of $${name}`);
});

test('a check leaves no timing marks behind, which would pile up in a long run', async () => {
  await findSecret(noise(40));
  expect(performance.getEntriesByType('mark')).toEqual([]);
});

const VALUE = `${noise(12)}/é"`;

test.each(
  Object.entries({
    plain: `sent ${VALUE} twice`,
    bytes: Buffer.from(VALUE),
    JSON: JSON.stringify([VALUE]),
    URL: `/login/${encodeURIComponent(VALUE)}`,
    base64: Buffer.from(`${VALUE}\n`).toString('base64'),
  }),
)("finds a secret variable's value, and names only the variable: %s", async (_name, text) => {
  expect(await findSecret(text, { MY_API_TOKEN: VALUE })).toBe('the value of $MY_API_TOKEN');
  expect(await findSecret(text, { GREETING: VALUE })).toBeUndefined();
});

test.each([
  ['DATABASE_URL', `postgres://app:${noise(9)}@db/app`, `denied for ${noise(9)}`, true],
  ['DEPLOY_KEY', `header\n${noise(60)}\nfooter`, noise(60), true],
  ['DB_PASSWORD', 'tangerine', 'tangerine\r\n', true],
  ['DB_PASSWORD', 'tangerine', 'ok 1 - peels a tangerine\n', false],
  ['PGPASSWORD', 'postgres', 'postgres\n', false],
  ['USE_AUTH', 'disabled', 'disabled\n', false],
  ['GIT_HANDOFF_KEY', '/home/me/key1', '/home/me/key1\n', false],
  ['TOKEN_URL', 'https://example.com/t1', 'https://example.com/t1\n', false],
])('with %s=%j, whether %j holds a secret: %s', async (name, value, text, holds) => {
  expect(await findSecret(text, { [name]: value })).toBe(holds ? `the value of $${name}` : undefined);
});
