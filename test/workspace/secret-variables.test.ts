import { expect, test } from 'vitest';
import { SecretVariables } from '../../lib/workspace/secret-variables.js';

const TOKEN = 'made/up+7Hq2Lx9Vb4Nw';
const LONG = 'aB3'.repeat(40) + 'zY7'.repeat(60);
const KEY_LINES = ['first-line-of-a-made-up-key-01', 'second-line-of-the-key-2'];
const env = { DEPLOY_TOKEN: TOKEN, LONG_TOKEN: LONG, SIGNING_SECRET: KEY_LINES.join('\n'), EDITOR: 'made-up-editor' };

test.each([
  [`sent ${TOKEN}, twice: ${TOKEN}`, 'sent $DEPLOY_TOKEN, twice: $DEPLOY_TOKEN'],
  [`before\nGET /?t=${encodeURIComponent(TOKEN)}\nafter`, 'before\n$DEPLOY_TOKEN\nafter'],
  [`Basic ${Buffer.from(TOKEN).toString('base64')}`, '$DEPLOY_TOKEN'],
  [`${TOKEN.slice(0, 5)}\u001b[1m${TOKEN.slice(5)}`, '$DEPLOY_TOKEN'],
  [`all of ${LONG}.`, 'all of $LONG_TOKEN.'],
  [KEY_LINES.join('\r\n  '), '$SIGNING_SECRET\r\n  $SIGNING_SECRET'],
  ['made-up-editor is no secret', 'made-up-editor is no secret'],
])('%j is masked as %j', (text, masked) => {
  expect(new SecretVariables(env).mask(text)).toBe(masked);
});

test('a child and its own child know a value that they do not hold', () => {
  const childEnv = new SecretVariables(env).forChild();
  expect(Buffer.from(childEnv.GIT_HANDOFF_DIGESTS, 'base64url').toString()).not.toContain(TOKEN.slice(0, 5));
  const grandchild = new SecretVariables(new SecretVariables(childEnv).forChild());
  expect(grandchild.foundIn(Buffer.from(`made ${TOKEN}.`))).toBe('DEPLOY_TOKEN');
  expect(grandchild.foundIn(`${TOKEN.slice(0, -1)}.`)).toBeUndefined();
  expect([grandchild.areBinding, new SecretVariables(env).areBinding]).toEqual([true, false]);
});

test('the digests are themselves a secret', () => {
  const childEnv = new SecretVariables(env).forChild();
  expect(new SecretVariables(childEnv).mask(`has ${childEnv.GIT_HANDOFF_DIGESTS}`)).toBe('has $GIT_HANDOFF_DIGESTS');
});

test.each(['not digests', Buffer.from('[["A","",1,"b"],3]').toString('base64url')])(
  'damaged digests, %s, find nothing',
  (damaged) => {
    expect(new SecretVariables({ GIT_HANDOFF_DIGESTS: damaged }).foundIn('text')).toBeUndefined();
  },
);
