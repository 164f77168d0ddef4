// The checkouts in which checks run. One is kept between landings, for its dependencies. Nothing in it is anyone's work,
// so a damaged one is made again.
import { existsSync, mkdirSync, readdirSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HandoffError } from '../errors.js';
import { ifPresent, ignoring, removeTree } from '../files.js';
import { worktreesAround } from '../git/on-disk.js';
import { realPath } from '../git/paths.js';
import type { Repository } from '../git/repository.js';
import { Presence } from '../launcher/presence.js';
import { privatePath } from '../ledger/context.js';
import { Checkout, removeStaleLocks } from './checkout.js';
import { checkCheckoutPath } from './location.js';

export interface Lease {
  checkout: Checkout;
  release(): void;
}

/**
 * A checkout at `commit` that no other process has. A lander that was suspended keeps its own, even after its lock was
 * taken over, so the next lander gets a second one. Confined commands have checkouts of their own, so that nothing which they
 * leave is ever run unconfined.
 */
export async function leaseCheckout(main: Repository, commit: string, isConfined = false): Promise<Lease> {
  for (let number = 1; ; number++) {
    const slot = isConfined ? `confined.${number}` : String(number);
    const presence = new Presence(join(leasesFolder(main), slot));
    const release = (): void => presence.leave();
    try {
      const path = checkCheckoutPath(main, slot);
      if (presence.others().length === 0 && !isForeign(main, path)) {
        const kept = await reuse(main, path, commit, isConfined);
        return { checkout: kept ?? (await make(main, path, commit, isConfined)), release };
      }
    } catch (error) {
      release();
      throw error;
    }
    release();
  }
}

/** Returns the folders that it removed. */
export async function removeCheckCheckouts(main: Repository): Promise<string[]> {
  const slots = ifPresent(() => readdirSync(leasesFolder(main))) ?? [];
  const removed: string[] = [];
  for (const path of slots.map((slot) => checkCheckoutPath(main, slot))) {
    if (await Checkout.remove(main, path, 'lock')) removed.push(path);
    for (const folder of [dirname(path), dirname(dirname(path))]) ignoring([], () => rmdirSync(folder));
  }
  return removed;
}

function leasesFolder(main: Repository): string {
  return privatePath(main, 'checkouts');
}

/** `app` and `app.git` share a folder of checkouts, and neither may touch the other's. */
function isForeign(main: Repository, path: string): boolean {
  const [found] = existsSync(join(path, '.git')) ? worktreesAround(path) : [];
  return found !== undefined && found.root === realPath(path) && found.commonDir !== main.commonDir;
}

async function make(main: Repository, path: string, commit: string, isConfined: boolean): Promise<Checkout> {
  removeTree(path);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const checkout = await Checkout.add(main, path, { at: { commit }, replace: true, isConfined });
  await checkout.switchTo(commit);
  return checkout;
}

async function reuse(
  main: Repository,
  path: string,
  commit: string,
  isConfined: boolean,
): Promise<Checkout | undefined> {
  if (!existsSync(join(path, '.git'))) return undefined;
  try {
    const checkout = await Checkout.open(main, path, isConfined);
    const { commonDir, gitDir } = checkout.repository;
    if (commonDir !== main.commonDir || gitDir === commonDir) return undefined;
    removeStaleLocks(gitDir);
    await checkout.switchTo(commit);
    return checkout;
  } catch (error) {
    if (error instanceof HandoffError) return undefined;
    throw error;
  }
}
