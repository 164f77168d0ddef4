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
