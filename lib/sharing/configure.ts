// The settings that make ordinary fetch and push replicate the store. `remote.*.push` is never one of them: setting it
// would stop a plain `git push` from pushing the branch.
import { addConfigValue, configValues, refspecsInto, removeConfigValue, setConfig } from '../git/config.js';
import type { Repository } from '../git/repository.js';
import type { Context } from '../ledger/context.js';
import { DEFAULT_PREFIX, type Home } from '../ledger/sync/home.js';
import { FETCHED_REFS } from '../model/layout.js';
import { installPushHook } from './push-hook.js';

/** Makes `home` this clone's home remote, and returns what that changed. */
export async function configureHome({ repository, warn }: Context, home: Home): Promise<string[]> {
  const { git, config } = repository;
  const changes: string[] = [];
  const settings = [
    ['handoff.remote', home.remote],
    ...(home.prefix === DEFAULT_PREFIX || config.has('handoff.refprefix') ? [] : [['handoff.refPrefix', home.prefix]]),
  ];
  for (const [name = '', value = ''] of settings) {
    if ((await configValues(git, name)).at(-1) === value) continue;
    await setConfig(repository, name, value);
    changes.push(`set ${name} to ${value}`);
  }
  const key = `remote.${home.remote}.fetch`;
  changes.push(
    ...(await removeRefspecs(repository, (each) => each.key !== key || !home.refspecs.includes(each.refspec))),
  );
  for (const refspec of await missingRefspecs(repository, home)) {
    await addConfigValue(git, key, refspec);
    changes.push(`added ${refspec} to ${key}`);
  }
  const hook = await installPushHook(repository);
  if (hook.manual)
    warn(`the pre-push hook is not ours to edit, so 'git push' does not carry the store yet; ${hook.manual}`);
  return [...changes, ...hook.changes];
}

export async function missingRefspecs({ git }: Repository, home: Home): Promise<string[]> {
  const present = await configValues(git, `remote.${home.remote}.fetch`);
  return home.refspecs.filter((refspec) => !present.includes(refspec));
}

/** Removes our fetch refspecs, or those of them that `unwanted` picks, and returns what that changed. */
export async function removeRefspecs(
  { git }: Repository,
  unwanted: (each: { key: string; refspec: string }) => boolean = () => true,
): Promise<string[]> {
  const found = (await refspecsInto(git, FETCHED_REFS)).filter(unwanted);
  for (const { key, refspec } of found) await removeConfigValue(git, key, refspec);
  return found.map(({ key, refspec }) => `removed ${refspec} from ${key}`);
}
