// A task's worktree with its private git folder open. No sandbox runs, so plain git in the worktree plays the agent.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Checkout } from '../../lib/checkouts/checkout.js';
import { openRepository } from '../../lib/git/repository.js';
import { openPrivateGit } from '../../lib/sandbox/git/private-git.js';

export async function confinedTask(repo, name = 'task') {
  const main = await openRepository(repo.path, repo.env);
  const commit = repo.git('rev-parse', 'HEAD');
  const checkout = await Checkout.add(main, join(repo.box.path, name), { at: { commit }, isConfined: true });
  await checkout.switchTo(commit, name);
  await checkout.updateSubmodules();
  const { repository } = checkout;
  const place = repo.at(`../${name}`);
  const open = (options = {}) => openPrivateGit(repository, { keepsCommits: true, ...options });
  return {
    main,
    checkout,
    repository,
    place,
    open,
    /** Git with the real git folder. */
    real: (...args) => place.git(`--git-dir=${repository.gitDir}`, ...args),
    async attempt(work) {
      const privateGit = await open();
      try {
        return await work(privateGit);
      } finally {
        await privateGit.close();
      }
    },
  };
}

/** A script that passes its input on, and records in the throwaway folder that it ran. */
export function marker({ box }) {
  const file = join(box.path, 'marker');
  return {
    script: (name) => `#!/bin/sh\necho ${name} >>'${file}'\n[ "$1" != pass ] || cat\n`,
    ran: () => (existsSync(file) ? [...new Set(readFileSync(file, 'utf8').trim().split('\n'))] : []),
  };
}
