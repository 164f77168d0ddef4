// Switches the user's hooks off for what we do in our own checkouts, where one could wait for a person or change the files.
import { join } from 'node:path';
import type { Git } from './git.js';
import type { Repository } from './repository.js';

/** The hooks that a checkout, a commit or a merge can start. */
const EVENTS = [
  'post-checkout',
  'post-index-change',
  'reference-transaction',
  'pre-commit',
  'prepare-commit-msg',
  'commit-msg',
  'post-commit',
  'pre-merge-commit',
  'post-merge',
  'post-rewrite',
];

/** A git that runs no hook, be it a file or named in config. */
export function withoutHooks(repository: Repository): Git {
  return repository.git.with(hookSwitches(repository).flatMap((setting) => ['-c', setting]));
}

export function hookSwitches({ gitDir, config }: Repository): string[] {
  // git 2.54 can switch a configured hook off only by its name. Later versions also take the event, which covers a hook
  // that a set-up command has added since the config was read.
  const names = [...config.keys()].flatMap((key) => /^hook\.([^=]*)\.event$/.exec(key)?.[1] ?? []);
  return [
    // Below a file, so that Git LFS cannot make the folder and install its own hooks there.
    `core.hooksPath=${join(gitDir, 'HEAD', 'no-hooks')}`,
    ...[...names, ...EVENTS].map((name) => `hook.${name}.enabled=false`),
  ];
}
