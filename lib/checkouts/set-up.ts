// Gives a checkout its dependencies: the files that `.worktreeinclude` names, and those that the policy's `setup` makes.
// They are reused while what the set-up read is unchanged, and nobody has altered them.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readFileIfPresent, savePrivateFile } from '../files.js';
import type { CommandLine } from '../generated/types.js';
import { listFiles } from '../git/revisions.js';
import type { Context } from '../ledger/context.js';
import { findIncluded, type Included } from '../project/include.js';
import type { Policy } from '../project/policy-file.js';
import { removePackages } from '../sandbox/python-packages.js';
import { digestOf, sha256 } from '../signing/canonical.js';
import { type Failure, type RunningOptions, runChecks } from './check-run.js';
import type { Checkout } from './checkout.js';
import { isNetworkFault } from './network-fault.js';
import { digestOfInputs, type Files, watchReads } from './set-up-inputs.js';
import { type Difference, type Inventory, UntrackedFiles } from './untracked.js';

export type SetUpPolicy = Pick<Policy, 'setup' | 'keep'> & Partial<Pick<Policy, 'network'>>;

/** Kept in the checkout's own git folder, so it goes when the checkout goes. */
interface SetUpRecord extends SetUpPolicy {
  /** The paths that the set-up was seen to read. */
  read: string[];
  /** A digest of all that it depended on. */
  stamp: string;
  /** What it made. */
  inventory: [string, string][];
  /** It found other ignored files, such as a package that an agent had installed, and may rest on those too. */
  foundOthers: boolean;
}

export interface SetUpOptions extends RunningOptions {
  /**
   * Leave no untracked file but the dependencies and the policy's `keep`, and make outdated dependencies from nothing.
   * Without it nothing is deleted, as the files may be an agent's.
   */
  clean: boolean;
  /** Make the dependencies anew, even if they seem up to date. */
  afresh?: boolean;
}

const RECORD_FILE = 'handoff-setup';
const NETWORK_PAUSES_MS = [1000, 5000];

/** `commit` must be checked out. A command that cannot reach the network is tried again, after a pause. */
export async function setUp(
  context: Context,
  checkout: Checkout,
  commit: string,
  policy: SetUpPolicy | null,
  options: SetUpOptions,
): Promise<Failure | undefined> {
  const { setup = [], keep = [] } = policy ?? {};
  const [files, included] = await Promise.all([
    setup.length > 0 ? listFiles(checkout.git, commit) : new Map(),
    findIncluded(checkout.main, checkout.path),
  ]);
  const job = new SetUp(context, checkout, { setup, keep }, files, included, options);
  if (await job.reuse()) return undefined;
  let failure = await job.run();
  for (const pauseMs of NETWORK_PAUSES_MS) {
    if (!failure || !isNetworkFault(failure)) break;
    await sleep(pauseMs, undefined, { signal: options.signal }).catch(() => {});
    failure = await job.run();
  }
  return failure;
}

/** How a checkout's ignored files differ from what its set-up left. The policy's `keep` is passed over. */
export async function changesSinceSetUp(checkout: Checkout): Promise<Difference> {
  const record = readRecord(checkout);
  const ignored = await UntrackedFiles.of(checkout, { keep: record?.keep ?? [], onlyIgnored: true });
  return ignored.compareWith(new Map(record?.inventory));
}

/** Removes every untracked file but the dependencies and the policy's `keep`, as the last set-up here knew them. */
export async function removeLeftovers(checkout: Checkout): Promise<void> {
  const record = readRecord(checkout);
  const untracked = await UntrackedFiles.of(checkout, { keep: record?.keep ?? [] });
  untracked.remove(untracked.compareWith(new Map(record?.inventory)).added);
}

/** Whether set-up commands have run here, which makes the checkout worth more than a new one. */
export function isSetUp(checkout: Checkout): boolean {
  return (readRecord(checkout)?.setup.length ?? 0) > 0;
}

/** Whether the set-up would read the same in both commits, as far as this checkout has shown what it reads. */
export async function readsAlike(
  checkout: Checkout,
  commands: CommandLine[],
  commits: [string, string],
): Promise<boolean> {
  const read = readRecord(checkout)?.read;
  const [one, other] = await Promise.all(
    commits.map(async (commit) => digestOfInputs(await listFiles(checkout.git, commit), commands, read)),
  );
  return one === other;
}

class SetUp {
  private readonly context: Context;
  private readonly checkout: Checkout;
  private readonly policy: SetUpPolicy;
  private readonly files: Files;
  private readonly included: Included;
  private readonly options: SetUpOptions;
  private readonly record: SetUpRecord | undefined;
  /** The ignored files that no set-up made, or that were edited since. They must not be taken for dependencies, which are deleted unnamed. */
  private foreign: Inventory | undefined;

  constructor(
    context: Context,
    checkout: Checkout,
    policy: SetUpPolicy,
    files: Files,
    included: Included,
    options: SetUpOptions,
  ) {
    this.context = context;
    this.checkout = checkout;
    this.policy = policy;
    this.files = files;
    this.included = included;
    this.options = options;
    this.record = readRecord(checkout);
  }

  /** Says whether the dependencies that are here will do. */
  async reuse(): Promise<boolean> {
    const { record, options } = this;
    if (!record || options.afresh || record.stamp !== this.stampFor(record.read)) return false;
    if (!options.clean) return true;
    if (record.foundOthers) return false;
    const untracked = await this.untracked();
    const { added, altered } = untracked.compareWith(new Map(record.inventory));
    untracked.remove(added);
    return altered.length === 0;
  }

  async run(): Promise<Failure | undefined> {
    const { context, checkout, policy, options, included } = this;
    rmSync(recordPath(checkout), { force: true });
    const untracked = await this.untracked();
    if (options.clean) untracked.remove(untracked.compareWith(new Map()).added);
    if (options.clean && options.sandbox) removePackages(checkout.repository);
    const made = new Map(this.record?.inventory);
    const found = options.clean ? [] : [...untracked.inventory()];
    this.foreign ??= new Map(found.filter(([path, signature]) => made.get(path) !== signature));
    await included.copyTo(checkout);

    // A build that finds its earlier output reads only what has changed, but its result still rests on the rest.
    const startsFromNothing = options.clean && policy.keep.length === 0;
    const read = new Set(startsFromNothing ? [] : this.record?.read);
    const around = async <Result>(run: () => Promise<Result>): Promise<Result> => {
      const readSince = watchReads(checkout.path, this.files, policy.setup);
      const result = await run();
      for (const path of readSince()) read.add(path);
      return result;
    };
    const sandbox = options.sandbox && { ...options.sandbox, installs: true };
    const failure = await runChecks(context, checkout, policy.setup, { ...options, sandbox, around });
    const inventory =
      policy.setup.length > 0 || included.paths.length > 0 ? [...(await this.untracked()).inventory()] : [];
    writeRecord(checkout, {
      ...policy,
      read: [...read],
      stamp: failure ? 'failed' : this.stampFor([...read]),
      inventory: inventory.filter(([path]) => !this.foreign?.has(path)),
      foundOthers: this.foreign.size > 0,
    });
    return failure && { ...failure, isSetup: true };
  }

  private stampFor(read: string[]): string {
    const { files, policy, included, options } = this;
    const isConfined = options.sandbox !== undefined;
    return digestOf([digestOfInputs(files, policy.setup, read), policy.keep, included.digest, isConfined]);
  }

  private untracked(): Promise<UntrackedFiles> {
    return UntrackedFiles.of(this.checkout, { keep: this.policy.keep, onlyIgnored: !this.options.clean });
  }
}

function recordPath({ repository }: Checkout): string {
  return join(repository.gitDir, RECORD_FILE);
}

/** The first line is a digest of the rest, so a damaged record counts as none. */
function writeRecord(checkout: Checkout, record: SetUpRecord): void {
  const text = JSON.stringify(record);
  savePrivateFile(recordPath(checkout), `${sha256(text)}\n${text}`, { durable: false });
}

function readRecord(checkout: Checkout): SetUpRecord | undefined {
  const [digest, text] = readFileIfPresent(recordPath(checkout))?.toString().split('\n') ?? [];
  return text !== undefined && sha256(text) === digest ? JSON.parse(text) : undefined;
}
