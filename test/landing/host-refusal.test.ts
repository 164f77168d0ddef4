import { expect, test } from 'vitest';
import { respondToRefusal } from '../../lib/landing/host-refusal.js';

const RULES = 'remote: error: GH013: Repository rule violations found for refs/heads/main.; remote: - ';
const TWO = [
  ['src/a.js', 'main'],
  ['.github/workflows/ci.yml', 'bad'],
];
const sendBack = (index) => ({ kind: 'send-back', index });

test.each([
  [
    'a ruleset that wants a pull request',
    `${RULES}Changes must be made through a pull request.`,
    TWO,
    { kind: 'stop' },
  ],
  [
    'a protected branch',
    'remote: GitLab: You are not allowed to push code to protected branches',
    TWO,
    { kind: 'stop' },
  ],
  ['a login without rights', 'RPC failed; HTTP 403', TWO, { kind: 'stop' }],
  ['a workflow', `${RULES}refusing to create or update workflow \`.github/workflows/ci.yml\``, TWO, sendBack(1)],
  ['a rule that names a path', `${RULES}A RULE; remote:   path: bad:1`, TWO, sendBack(1)],
  ['a large file', 'remote: error: File src/a.js is 120.00 MB; this exceeds the file size limit', TWO, sendBack(0)],
  ['a secret in a file named so', 'Push cannot contain secrets. path: src/ProtectedRoute.tsx:1', [['a']], sendBack(0)],
  ['one in a folder named so', 'Push cannot contain secrets. path: app/(protected)/a.ts:1', [['a']], sendBack(0)],
  ['a protected file', 'branch main is protected from changing file src/a.js', TWO, sendBack(0)],
  ['a freeze', 'main is frozen; put HOTFIX in the commit message', TWO, { kind: 'stop' }],
  ['a word that is also a file', 'remote: no more to main today', TWO, { kind: 'push-singly' }],
  ['a message, in a batch', 'remote: GitLab: Commit message does not follow the pattern', TWO, { kind: 'push-singly' }],
  ['a message, alone', 'remote: GitLab: Commit message does not follow the pattern', [['a']], sendBack(0)],
  ['nothing, alone', '(pre-receive hook declined)', [['a']], { kind: 'try-others' }],
])('a refusal for %s', (_, answer, paths, response) =>
  expect(respondToRefusal({ answer, paths, hasAcceptedOther: false })).toEqual(response),
);
