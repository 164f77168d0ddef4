import { expect, test } from 'vitest';
import { readPlainCommand } from '../../lib/agents/guard/plain-command.js';

test.each([
  'git handoff resume',
  '  git-handoff resume login --as codex --acknowledge-drift --apply\n',
  'git handoff --json --as capture status',
  'git -C ../other handoff inspect',
  'git handoff -h',
  `git handoff note login 'a; b && $(c) "d"\n\`e\`'`,
  `git handoff note login "it's a; b | c" ünïcode`,
  'git handoff capture --file log.txt',
  'git handoff board',
  'git handoff submit login',
  'cd ../elsewhere',
])('passes: %s', (line) => {
  expect(readPlainCommand(line)).toBeDefined();
});

test.each([
  ...[
    '; touch x',
    ' && touch x',
    ' || touch x',
    ' | tee x',
    ' & touch x',
    '\ntouch x',
    '\rtouch x',
    ' > x',
    ' <(touch x)',
  ],
  ...[' $(touch x)', ' "$(touch x)"', ' `touch x`', ' "`touch x`"', ' $X', ' *', ' {a,b}', " # '\ntouch x\n'"],
  ...[" \\'; touch x; \\'", ' "a\\"; touch x; "b"', " $'\\''; touch x; '", " 'a\u2019; touch x; \u2018'", " 'open"],
])('nothing rides along in: git handoff status%j', (rest) => {
  expect(readPlainCommand(`git handoff status${rest}`)).toBeUndefined();
});

test.each([
  '',
  'touch x',
  'git status',
  'git handoffs status',
  'git -c alias.handoff=x handoff status',
  'PATH=. git handoff status',
  './git handoff status',
  'cd a b',
  'git handoff capture -- touch x',
  "git handoff --as status 'cap'ture '--' touch x",
  'git handoff capture --required',
  'git handoff board --html=x',
  'git handoff --as --as uninstall',
  ...[
    'move',
    'delegate',
    'setup',
    'backup',
    'restore',
    'uninstall',
    'relay',
    'land',
    'review',
    'answer',
    'a-later-verb',
  ].map((verb) => `git handoff ${verb} x`),
])('does not pass: %s', (line) => {
  expect(readPlainCommand(line)).toBeUndefined();
});
