import { expect, test } from 'vitest';
import { onlyReads } from '../../lib/agents/guard/read-only-commands.js';

test.each([
  'git diff',
  'git --no-pager -C ../other log --oneline -5 HEAD~2 -- "a b"',
  'git status --short && git diff --stat | head -20; pwd',
  "cd lib && rg -n 'a|b; rm x' . || ls -la",
  'git branch --show-current',
  'git stash list',
  'git diff 2>&1 | head; cat a 2>/dev/null',
  "sed -n '1,80p' README.md",
  "find . -name '*.ts'",
])('only reads: %s', (line) => {
  expect(onlyReads(line)).toBe(true);
});

test.each([
  ...['', 'git', 'make', 'constructor', './cat x', 'A=1 git diff', 'git -c core.pager=x diff', 'git checkout .'],
  ...['> x', '| tee x', '&& rm x', '& rm x', '\nrm x', '$(rm x)', '|& cat', "'open"].map((rest) => `git diff ${rest}`),
  ...[
    'git diff --output=x',
    'git log --outp x',
    'git diff --ext-diff',
    'git grep -nOrm a',
    'git stash show --output=x',
  ],
  ...['cat a 2>x', 'cat a 2>/dev/null.x', 'cat a 2>&1 >x', 'cat a 2>&1x'],
  ...['git branch new', 'git branch -D old', 'git stash', 'git stash pop', 'git worktree remove x', 'git remote rm a'],
  ...['sed -i s/a/b/ x', 'sed -n 1p -i x', "sed -n 'w x' a", 'find . -delete', 'find . -execdir rm', 'rg --pre rm a'],
])('may do more: %j', (line) => {
  expect(onlyReads(line)).toBe(false);
});
