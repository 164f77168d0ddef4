// The completion scripts in the real shells. bash, which every machine has, is in test/cli/help.test.ts.
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { store } from '../support/sandbox.js';

const CASES = [
  ['git handoff cla', 'claim'],
  ['git-handoff trust rev', 'revoke'],
  ['git -C . handoff show lo', 'login'],
  ['git handoff claim --tak', '--takeover'],
  ['git handoff yield --context REA', 'README.md'],
];

/** Types each argument into an interactive zsh, presses Tab, and prints the last word of the line. */
const ZSH = String.raw`
zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell 'bindkey -e; autoload -U compinit; compinit -u -D; source <(git handoff completion zsh); echo RE""ADY'
zpty -r shell seen '*READY*'
for line in "$@"; do
  zpty -w shell "$line"$'\t\C-aecho \C-e E""ND'
  zpty -r shell seen '* END*'
  words=($=seen)
  print -r -- $words[$words[(I)END*]-1]
done
zpty -d shell`;

const FISH = String.raw`
git handoff completion fish | source
for line in $argv; complete --do-complete $line | string replace -r '\t.*' '' | sort -u; end`;

test.each([
  ['zsh', ['-fc', ZSH, 'zsh']],
  ['fish', ['-c', FISH]],
])('%s completes commands, flags, task names and files', async (shell, args) => {
  const repo = await store();
  await handoff.add(await repo.connect(), { id: 'login', title: 'Title' });
  const { stdout, stderr } = await repo
    .withEnv({ TERM: 'xterm' })
    .exec(shell, [...args, ...CASES.map(([line]) => line)]);
  expect(stdout.trimEnd().split('\n'), stderr).toEqual(CASES.map(([, word]) => word));
});
