// The repository's own config file.
import type { Git } from './git.js';
import type { Repository } from './repository.js';

export async function configValues(git: Git, key: string): Promise<string[]> {
  return (await git.textIfAny(['config', '--local', '--get-all', key]))?.split('\n') ?? [];
}

/** Also changes what this process has already read. Null removes the setting. */
export async function setConfig({ git, config }: Repository, key: string, value: string | null): Promise<void> {
  if (value === null) {
    if ((await configValues(git, key)).length > 0) await editConfig(git, '--unset-all', key);
    config.delete(key.toLowerCase());
  } else {
    await editConfig(git, '--replace-all', key, value);
    config.set(key.toLowerCase(), value);
  }
}

export async function listRemotes(git: Git): Promise<string[]> {
  return git.lines(['remote']);
}

/** The fetch refspecs of every remote that lead into a folder of refs, each with its config key. */
export async function refspecsInto(git: Git, folder: string): Promise<{ key: string; refspec: string }[]> {
  const listing = await git.textIfAny(['config', '--local', '--get-regexp', '^remote\\..*\\.fetch$', `:${folder}`]);
  return (listing?.split('\n') ?? []).map((line) => ({
    key: line.slice(0, line.lastIndexOf(' ')),
    refspec: line.slice(line.lastIndexOf(' ') + 1),
  }));
}

export async function addConfigValue(git: Git, key: string, value: string): Promise<void> {
  await editConfig(git, '--add', key, value);
}

export async function removeConfigValue(git: Git, key: string, value: string): Promise<void> {
  await editConfig(git, '--fixed-value', '--unset-all', key, value);
}

async function editConfig(git: Git, ...args: string[]): Promise<void> {
  await git.bytes(['config', '--local', ...args], { finishRegardless: true });
}
