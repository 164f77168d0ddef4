// A sandbox's own git folder. Git inside finds it through the worktree's `.git` file, so nothing of the shared git folder
// need be writable, and only its objects readable. It is made anew for each sandbox, and so shows all that was done outside.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { HandoffError, invalid } from '../../errors.js';
import { readFileIfPresent, removeTree, savePrivateFile } from '../../files.js';
import { markConfined, openSandboxes, sandboxFolder } from '../../git/confined.js';
import type { Environment } from '../../git/git.js';
import { readRef } from '../../git/refs.js';
import { type Repository, requireWorktree } from '../../git/repository.js';
import { Presence } from '../../launcher/presence.js';
import { type Copy, makeCopy } from './copy.js';
import { disarmNested, pointAt, setAside } from './nested.js';
import { type RealGit, submodulesOf } from './real-git.js';
import { takeIn } from './take-in.js';

export interface PrivateGit {
  /** The private git folder. */
  path: string;
  writable: string[];
  readable: string[];
  /** Paths in the worktree that must not be changed or replaced. */
  readOnly: string[];
  /** With `canMount`: the files to show read-only at other paths, inside only. */
  placed: { path: string; source: string }[];
  /** Makes the real git folder show what was done inside. The sandbox may still be running. */
  takeIn(): Promise<void>;
  /** Call it once every process of the sandbox has ended. */
  close(): Promise<void>;
}

export interface PrivateGitOptions {
  /**
   * Whether the sandbox can show another `.git` file inside. Otherwise the real file leads to the private folder until
   * `close`, for a person's editor too.
   */
  canMount?: boolean;
  /** Take the work in on `close`, and after a kill. */
  keepsCommits?: boolean;
}

/** Saved beside the private git folder before any `.git` file leads there. */
interface SessionRecord {
  keepsCommits: boolean;
  /** The worktree's, and then those of its submodules. */
  copies: Copy[];
}

const RECORD_FILE = 'record.json';

/** By real git folder: the sessions of this process that a `.git` file on disk leads to, the latest last. */
const onDisk = new Map<string, Session[]>();

export async function openPrivateGit(worktree: Repository, options: PrivateGitOptions = {}): Promise<PrivateGit> {
  const { gitDir, commonDir, git } = worktree;
  const real = { root: requireWorktree(worktree), gitDir, commonDir, env: git.env };
  if (gitDir === commonDir) throw invalid('no-worktree', `cannot confine '${real.root}': it is not a linked worktree`);
  markConfined(gitDir);
  await recoverPrivateGit(real);
  // One `.git` file serves one private folder, so a check that an agent asks for shares the agent's while it is up to date.
  const latest = options.canMount ? undefined : onDisk.get(gitDir)?.at(-1);
  const isShared = latest && !options.keepsCommits && latest.commit === (await readRef(git, 'HEAD'));
  return (isShared ? latest : await Session.open(real, options)).lend();
}

/** Closes the private git folders that a killed process has left open, and takes in their work. */
export async function recoverPrivateGit(real: RealGit): Promise<void> {
  for (const id of openSandboxes(real.gitDir)) {
    const presence = presenceIn(real, id);
    const folder = sandboxFolder(real.gitDir, 'open', id);
    if (presence.others().includes(id) || !existsSync(folder)) {
      presence.leave();
      continue;
    }
    const saved = readFileIfPresent(join(folder, RECORD_FILE));
    const record: SessionRecord = saved ? JSON.parse(saved.toString()) : { keepsCommits: false, copies: [] };
    // The kill may have come in the middle of taking work in.
    for (const { gitDir } of record.copies)
      for (const name of ['index.lock', 'HEAD.lock']) rmSync(join(gitDir, name), { force: true });
    await new Session(real, folder, record, presence).close().catch((error: unknown) => {
      if (!isRefusal(error)) throw error;
    });
  }
}

class Session {
  private readonly real: RealGit;
  private readonly folder: string;
  private readonly record: SessionRecord;
  private readonly presence: Presence;
  private readonly readable: string[] = [];
  private readonly placed: PrivateGit['placed'] = [];
  private users = 0;
  private taking: Promise<unknown> = Promise.resolve();

  constructor(real: RealGit, folder: string, record: SessionRecord, presence: Presence) {
    this.real = real;
    this.folder = folder;
    this.record = record;
    this.presence = presence;
  }

  static async open(real: RealGit, { canMount = false, keepsCommits = false }: PrivateGitOptions): Promise<Session> {
    const id = randomUUID().slice(0, 8);
    const presence = presenceIn(real, id);
    const session = new Session(real, sandboxFolder(real.gitDir, 'open', id), { keepsCommits, copies: [] }, presence);
    try {
      await session.fill(canMount);
    } catch (error) {
      session.record.keepsCommits = false;
      await session.close();
      throw error;
    }
    return session;
  }

  get commit(): string | null | undefined {
    return this.record.copies[0]?.commit;
  }

  lend(): PrivateGit {
    const path = join(this.folder, 'git');
    let closing: Promise<void> | undefined;
    this.users++;
    return {
      path,
      writable: [path],
      readable: this.readable,
      readOnly: this.placed.length > 0 ? [] : [join(this.real.root, '.git')],
      placed: this.placed,
      takeIn: () => this.takeIn(),
      close: () => {
        closing ??= --this.users === 0 ? this.close() : Promise.resolve();
        return closing;
      },
    };
  }

  /** Work that is refused is kept in a folder of its own. After any other failure, the next recovery tries again. */
  async close(): Promise<void> {
    const { real, folder } = this;
    let failure: unknown;
    try {
      await (this.record.keepsCommits ? this.takeIn() : this.taking).catch((error: unknown) => {
        failure = error;
      });
      this.restoreWorktree();
      if (isRefusal(failure)) {
        removeTree(sandboxFolder(real.gitDir, 'refused'));
        renameSync(folder, sandboxFolder(real.gitDir, 'refused'));
      }
      if (failure) throw failure;
      // The record goes first, so that a half removed folder is never taken for an agent's work.
      rmSync(join(folder, RECORD_FILE), { force: true });
      removeTree(folder);
    } finally {
      this.presence.leave();
    }
  }

  private async fill(canMount: boolean): Promise<void> {
    const { real, folder, record } = this;
    mkdirSync(folder, { mode: 0o700 });
    for (const each of [real, ...submodulesOf(real)]) {
      const { copy, readable } = await makeCopy(each, join(folder, 'git', relative(real.gitDir, each.gitDir)));
      record.copies.push(copy);
      this.readable.push(...readable);
    }
    this.save();
    if (!canMount) {
      onDisk.set(real.gitDir, [...(onDisk.get(real.gitDir) ?? []), this]);
      this.divert();
      return;
    }
    for (const [index, { root, path }] of record.copies.entries()) {
      const source = join(folder, `git-file-${index}`);
      writeFileSync(source, `gitdir: ${path}\n`);
      this.placed.push({ path: join(root, '.git'), source });
    }
  }

  private divert(): void {
    for (const { root, path } of this.record.copies) pointAt(root, path, (each) => setAside(this.real.gitDir, each));
  }

  /** While another sandbox is running there, its own end sees to the nested repositories. */
  private restoreWorktree(): void {
    const { real, record } = this;
    const others = (onDisk.get(real.gitDir) ?? []).filter((each) => each !== this);
    if (others.length > 0) onDisk.set(real.gitDir, others);
    else onDisk.delete(real.gitDir);
    others.at(-1)?.divert();
    if (this.presence.others().length > 0 || !existsSync(real.root)) return;
    const submodules = record.copies.slice(1).filter(({ root }) => existsSync(join(root, '.git')));
    disarmNested(real, submodules);
  }

  private takeIn(): Promise<void> {
    const taken = this.taking.then(() => this.takeInAll(this.real.env));
    this.taking = taken.catch(() => {});
    return taken;
  }

  private async takeInAll(env: Environment): Promise<void> {
    for (const copy of this.record.copies.filter(({ root }) => existsSync(root)))
      if (await takeIn(copy, env, join(this.folder, 'quarantine'))) this.save();
  }

  private save(): void {
    savePrivateFile(join(this.folder, RECORD_FILE), JSON.stringify(this.record), { durable: this.record.keepsCommits });
  }
}

function presenceIn({ gitDir }: RealGit, id: string): Presence {
  return new Presence(sandboxFolder(gitDir, 'present'), id);
}

function isRefusal(error: unknown): boolean {
  return error instanceof HandoffError && error.kind === 'refused';
}
