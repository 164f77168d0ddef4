import { expect, test } from 'vitest';
import { privateSettings, withoutCredentials } from '../../lib/sandbox/git/config.js';
import { harmlessIn } from '../../lib/sandbox/git/nested.js';
import { isRefName } from '../../lib/sandbox/git/state.js';

test.each([
  ['https://ada:p@ss@host/a.git', 'https://host/a.git'],
  ['https://token@host/a.git?key=1', 'https://host/a.git'],
  ['ssh://git:word@host/a.git', 'ssh://git@host/a.git'],
  ['git@host:a.git', 'git@host:a.git'],
])('a sandbox sees the address %s as %s', (url, shown) => expect(withoutCredentials(url)).toBe(shown));

test('a filter whose command holds a password fails inside, rather than store a file unfiltered', () => {
  expect(privateSettings([['filter.x.clean', 'openssl enc -k dummy']]).slice(0, 2)).toEqual([
    ['filter.x.clean', 'false'],
    ['filter.x.required', 'true'],
  ]);
});

test.each([
  ['[core]\n\tbare = false\n[remote "origin"]\n\turl = https://host/a\n', true],
  ['[core]\n\tfsmonitor = x\n', false],
  ['[core] fsmonitor = x\n', false],
  ['[core]\n\tbare = false\r\tfsmonitor = x\n', false],
  ['[include]\n\tpath = x\n', false],
  ['[core]\n\tworktree = /\n', false],
  ['[remote "origin"]\n\tuploadpack = x\n', false],
])("a nested repository's config %j may stay: %s", (config, stays) => expect(harmlessIn(config).isAll).toBe(stays));

test.each([
  ['refs/heads/a/b-é', true],
  ['refs/heads/../../config', false],
  ['refs/heads/a b', false],
  ['refs/heads/a\nupdate', false],
  ['refs/heads/a.lock', false],
])('%j is the name of a ref: %s', (name, is) => expect(isRefName(name)).toBe(is));
