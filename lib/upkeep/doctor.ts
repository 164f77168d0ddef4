import { accessSync, chmodSync, constants, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignoring } from '../files.js';
import type { DoctorCheck, DoctorReply } from '../generated/types.js';
import { listRemotes } from '../git/config.js';
import { LOCK_WAIT_MS, sharedLocks, storeLocks } from '../git/locks.js';
import { type Context, privatePath } from '../ledger/context.js';
import { listIntents } from '../ledger/intents.js';
import { readPostponed } from '../ledger/reports/postponed.js';
import { findSnapshot, type Snapshot, troublesOf } from '../ledger/snapshot.js';
import { renamedHome } from '../ledger/sync/address.js';
import { requireHome } from '../ledger/sync/home.js';
import { judgePush } from '../ledger/sync/push-intents.js';
import { userName } from '../ledger/transaction.js';
import { configureHome, missingRefspecs } from '../sharing/configure.js';
import { checkPushHook } from '../sharing/doctor-checks.js';
import { probeRemote } from '../sharing/probe.js';
import { readKey } from '../signing/key-file.js';
import { fail, ok, orFail, warn } from '../views/doctor-checks.js';
import { plural, shortId } from '../views/text.js';
import { keyName, trustCommand } from '../views/trust.js';
import { checkCache, checkClock, checkIntentFiles } from './doctor-checks.js';
import type { Judge } from './reconcile.js';

export interface DoctorRequest {
  /** Mend what is safe to mend. */
  fix?: boolean;
  /** Ask the remote what it accepts. */
  probe?: boolean;
}

const FIX = "run 'git handoff doctor --fix'";
const MINIMUM_GIT = { major: 2, minor: 36 };

export async function doctor(
  context: Context,
  { fix = false, probe }: DoctorRequest,
  judges: Record<string, Judge>,
): Promise<DoctorReply> {
  const checks = [
    ...(await orFail('git', () => checkGit(context))),
    ...(await orFail('locks', () => checkLocks(context, fix))),
    ...(await orFail('key', () => checkKey(context, fix))),
    ...(await orFail('folder', () => checkPrivateFolder(context, fix))),
    ...(await orFail('cache', () => checkCache(context, fix))),
    ...(await orFail('intents', () => checkIntentFiles(context, fix))),
    ...(await orFail('store', () => checkStore(context, fix, judges))),
    ...(probe ? await orFail('probe', () => probeRemote(context)) : []),
  ];
  return { checks };
}

async function checkGit({ repository }: Context): Promise<DoctorCheck[]> {
  const version = await repository.git.text(['version']);
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  const recent = major > MINIMUM_GIT.major || (major === MINIMUM_GIT.major && minor >= MINIMUM_GIT.minor);
  return [
    recent
      ? ok('git', version)
      : fail('git', `${version} is too old`, `install git ${MINIMUM_GIT.major}.${MINIMUM_GIT.minor} or later`),
  ];
}

async function checkLocks({ repository: { commonDir } }: Context, fix: boolean): Promise<DoctorCheck[]> {
  const own = storeLocks(commonDir);
  const shared = sharedLocks(commonDir);
  const ageOf = (path: string): number =>
    Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
  if ([...own, ...shared].some((path) => ageOf(path) < LOCK_WAIT_MS)) await sleep(LOCK_WAIT_MS);
  const stale = [...own, ...shared].filter((path) => Math.abs(ageOf(path)) >= LOCK_WAIT_MS - 50);
  if (stale.length === 0) return [ok('locks', 'no ref is locked')];
  return stale.map((path) => {
    if (shared.includes(path))
      return warn('locks', `'${path}' stops some writes`, 'if no git process is running, delete that file');
    if (!fix) return fail('locks', `'${path}' was left behind, and stops writes`, FIX);
    rmSync(path, { force: true });
    return ok('locks', `removed '${path}'`);
  });
}

function checkKey({ keyPath }: Context, fix: boolean): DoctorCheck[] {
  const key = readKey(keyPath);
  if (!key)
    return [warn('key', `there is no key at '${keyPath}', so this machine can only read`, "run 'git handoff init'")];
  return [ownerOnly('key', keyPath, 0o600, fix) ?? ok('key', key.publicKey.fingerprint)];
}

function checkPrivateFolder({ repository }: Context, fix: boolean): DoctorCheck[] {
  const path = privatePath(repository);
  const writable = ignoring([], () => accessSync(join(repository.commonDir, 'objects'), constants.W_OK) ?? true);
  if (!writable)
    return [
      warn(
        'folder',
        'the git folder is read-only, so only reads work',
        "if a sandbox protects it, approve writes outside it, or use 'git handoff mcp'",
      ),
    ];
  return [
    ownerOnly('folder', path, 0o700, fix) ?? ok('folder', 'the git folder is writable, and private state is private'),
  ];
}

function ownerOnly(name: string, path: string, mode: number, fix: boolean): DoctorCheck | undefined {
  const open = process.platform !== 'win32' && ((statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & 0o077) !== 0;
  if (!open) return undefined;
  if (!fix) return warn(name, `other users can read '${path}'`, FIX);
  chmodSync(path, mode);
  return ok(name, `made '${path}' private`);
}

async function checkStore(context: Context, fix: boolean, judges: Record<string, Judge>): Promise<DoctorCheck[]> {
  const snapshot = await findSnapshot(context, { quiet: true });
  if (!snapshot) return [warn('store', 'this repository has no store', "run 'git handoff init'")];
  const { id, sequence, reports } = snapshot.board.store;
  const troubles = troublesOf(snapshot).map(({ code, message, hint }) =>
    (code === 'unauthenticated-commit' ? warn : fail)('store', message, hint ?? ''),
  );
  return [
    ...(troubles.length > 0 ? troubles : [ok('store', `${shortId(id)}, ${plural(sequence, 'operation')}`)]),
    ...checkClock(context, snapshot),
    ...(await orFail('trust', () => checkTrust(context, snapshot))),
    ...(await orFail('intents', () => checkIntents(context, snapshot, { push: judgePush, ...judges }))),
    ...(reports || snapshot.home ? await orFail('remote', () => checkSharing(context, fix)) : []),
  ];
}

function checkTrust(context: Context, { board }: Snapshot): DoctorCheck[] {
  const key = readKey(context.keyPath)?.publicKey;
  if (!key) return [];
  const known = board.key(key.fingerprint);
  if (known && !known.revoked) return [ok('trust', `this key may write${known.admin ? ', and is an admin' : ''}`)];
  return [
    warn(
      'trust',
      `this key ${known ? 'was revoked' : 'may only read'}`,
      `ask an admin to run: ${trustCommand(key.line, keyName(board, key.fingerprint, userName(context)))}`,
    ),
  ];
}

async function checkIntents(
  context: Context,
  snapshot: Snapshot,
  judges: Record<string, Judge>,
): Promise<DoctorCheck[]> {
  const verdicts = await Promise.all(
    listIntents(context.repository, 'open', { skipDamaged: true }).map((intent) =>
      judges[intent.effect.kind]?.(context, intent, snapshot),
    ),
  );
  const { length } = verdicts.filter((verdict) => (verdict?.outcome ?? 'unknown') === 'unknown');
  return [
    length === 0
      ? ok('intents', 'no operation is in doubt')
      : warn('intents', `${plural(length, 'operation')} may be in doubt`, "run 'git handoff reconcile'"),
  ];
}

async function checkSharing(context: Context, fix: boolean): Promise<DoctorCheck[]> {
  const { repository } = context;
  const home = requireHome(repository);
  // A renamed remote is reported before any fix, which would put our refspecs on the wrong remote.
  const renamed = renamedHome(repository, home);
  if (renamed) throw renamed;
  if (!(await listRemotes(repository.git)).includes(home.remote)) {
    return [
      fail('remote', `the home remote '${home.remote}' no longer exists`, "run 'git handoff init --remote NAME'"),
    ];
  }
  const mended = fix ? await configureHome(context, home) : [];
  const fetches = (await missingRefspecs(repository, home)).length === 0;
  const unsent = [...readPostponed(context).digests];
  return [
    ...mended.map((change) => ok('remote', change)),
    fetches
      ? ok('remote', `'git fetch ${home.remote}' brings the store`)
      : warn('remote', "'git fetch' does not bring the store", FIX),
    ...(unsent.length > 0
      ? [
          warn(
            'reports',
            `not sent to '${home.remote}': ${unsent.map(shortId).join(', ')}`,
            "run 'git handoff sync', which sends them or says why not",
          ),
        ]
      : []),
    ...(await checkPushHook(repository, FIX)),
  ];
}
