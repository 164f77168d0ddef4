import { existsSync } from 'node:fs';
import { removeCheckCheckouts } from '../checkouts/check-checkout.js';
import { unavailable } from '../errors.js';
import { removeTree } from '../files.js';
import type { UninstallReply } from '../generated/types.js';
import { configValues, setConfig } from '../git/config.js';
import { readRefs, swapRefs } from '../git/refs.js';
import type { Repository } from '../git/repository.js';
import { type Context, privatePath } from '../ledger/context.js';
import { BRANCH_PREFIX } from '../ledger/sync/home.js';
import { FETCHED_REFS, LOCAL_REFS, NOTES_REF } from '../model/layout.js';
import { removeRefspecs } from '../sharing/configure.js';
import { removePushHook } from '../sharing/push-hook.js';
import { plural } from '../views/text.js';

export interface UninstallRequest {
  /** Also delete this clone's refs and private state. The remote and the machine's key are left alone. */
  purge?: boolean;
}

/** Takes out the hook and the settings that `init` put in. It reads no ledger, so it works on a damaged store. */
export async function uninstallStore(context: Context, { purge = false }: UninstallRequest): Promise<UninstallReply> {
  const { repository } = context;
  const changes = [...(await removePushHook(repository)), ...(await removeRefspecs(repository))];
  for (const path of await removeCheckCheckouts(repository)) changes.push(`removed the checkout for checks, ${path}`);
  for (const name of ['handoff.remote', 'handoff.refPrefix']) {
    const value = (await configValues(repository.git, name)).at(-1);
    // `init` sets no other prefix, so any other is the user's own.
    if (value === undefined || (name === 'handoff.refPrefix' && value !== BRANCH_PREFIX)) continue;
    await setConfig(repository, name, null);
    changes.push(`unset ${name}`);
  }
  return { changes: [...changes, ...(purge ? await deleteData(repository) : [])], purged: purge };
}

async function deleteData(repository: Repository): Promise<string[]> {
  const refs = [...(await readRefs(repository.git, 'refs/handoff/', FETCHED_REFS, LOCAL_REFS, NOTES_REF))];
  if (!(await swapRefs(repository.git, ...refs.map(([ref, from]) => ({ ref, from, to: null })))))
    throw unavailable('contended', 'another process changed the store meanwhile', { hint: 'run the command again' });
  const hadFolder = existsSync(privatePath(repository));
  removeTree(privatePath(repository));
  return [
    ...(refs.length > 0 ? [`deleted ${plural(refs.length, 'ref')}`] : []),
    ...(hadFolder ? ['deleted handoff/ from the git folder'] : []),
  ];
}
