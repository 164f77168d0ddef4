// Real git and real processes, with a throwaway HOME, config and key. Nothing of the developer's own is inherited.
import { execFileSync, spawn } from 'node:child_process';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, inject, onTestFinished } from 'vitest';
import * as handoff from '../../lib/index.js';
import { settleCloneId } from '../../lib/ledger/clone-id.js';
import { assertReplyFitsSchema } from './replies.js';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
export const PROGRAM = join(PROJECT, 'bin', 'git-handoff');

/** A folder that is removed when the test ends. Pass `afterAll` for one that several tests share. */
export function sandbox(whenDone = onTestFinished) {
  const box = new Sandbox(realpathSync(mkdtempSync(join(tmpdir(), 'handoff-test-'))));
  whenDone(() => rmSync(box.path, { recursive: true, force: true, maxRetries: 3 }));
  return box;
}

/** A repository with one commit and a local store. Two in one test have different store ids and keys. */
export async function store() {
  const number = storesInTest++;
  if (number === 0) onTestFinished(forgetStores);
  const box = await preparedSandbox(`store ${number}`, async (original) =>
    handoff.init(await original.repo().connect()),
  );
  return settleCopy(box.folder('repo'));
}

let storesInTest = 0;

function forgetStores() {
  storesInTest = 0;
}

/**
 * Two machines, each with its own key, that share a store through a bare remote. `a` is the admin. Two calls with the same
 * arguments give the same store id and keys. `arrange` adds to the original, so it must be known by its name alone.
 */
export async function sharedStore(options = {}, arrange = async function nothing() {}) {
  const kind = `shared store ${JSON.stringify(options)} with ${arrange.name}`;
  const box = await preparedSandbox(kind, async (original) => arrange(await shareNewStore(original, options)));
  const remote = box.folder('remote.git', 'server');
  const [a, b] = ['a', 'b'].map((name) => settleCopy(box.folder(name, `machine-${name}`)));
  return { box, remote, a, b };
}

async function shareNewStore(box, options) {
  const remote = box.bare();
  const a = box.repo('a', 'machine-a');
  a.git('remote', 'add', 'origin', remote.path);
  a.git('push', '-q', '-u', 'origin', 'main');
  await handoff.init(await a.connect(), { remote: 'origin', ...options });
  return { a, b: await joinStore(a, 'b') };
}

const originals = new Map();

function newOriginal() {
  return new Sandbox(mkdtempSync(join(inject('scratch'), 'original-')));
}

/** A new sandbox with the files that `build` leaves in one. Copying is many times quicker, so each `kind` is built once. */
export async function preparedSandbox(kind, build) {
  if (!originals.has(kind)) {
    const original = newOriginal();
    originals.set(
      kind,
      build(original).then(() => original),
    );
  }
  const box = sandbox();
  const { path } = await originals.get(kind);
  copyFolder(path, box.path);
  for (const folder of readdirSync(box.path))
    for (const file of FILES_WITH_ADDRESSES) replaceIfPresent(join(box.path, folder, file), path, box.path);
  return box;
}

const FILES_WITH_ADDRESSES = ['.git/config', '.git/handoff/home-address'];

function replaceIfPresent(file, from, to) {
  if (existsSync(file)) writeFileSync(file, readFileSync(file, 'utf8').replaceAll(from, to));
}

function copyFolder(from, to) {
  cpSync(from, to, { recursive: true, preserveTimestamps: true, filter: (path) => !path.endsWith('.sample') });
}

/** The index and the clone's id both record inodes. With those brought up to date, a copy is like a repository made here. */
export function settleCopy(repo) {
  repo.git('update-index', '-q', '--refresh');
  const privateFolder = join(repo.path, '.git', 'handoff');
  if (existsSync(join(privateFolder, 'clone-id'))) settleCloneId(privateFolder, () => false);
  return repo;
}

let firstCommit;

function repositoryToCopy() {
  if (!firstCommit) {
    firstCommit = newOriginal().folder('repo');
    firstCommit.git('init', '-q');
    firstCommit.write('README.md', 'A project\n');
    firstCommit.commit('Start');
  }
  return firstCommit;
}

/** Clones `admin`'s remote on another machine, has its key trusted, and joins. */
export async function joinStore(admin, name, ...cloneFlags) {
  const clone = admin.box.clone(admin.git('remote', 'get-url', 'origin'), name, `machine-${name}`, ...cloneFlags);
  const { publicKey } = await handoff.whoami(await clone.connect());
  await handoff.trustKey(await admin.connect(), { publicKey, name });
  await handoff.init(await clone.connect());
  return clone;
}

export class Sandbox {
  constructor(path) {
    this.path = path;
  }

  /** The environment of one machine: its own HOME, and so its own key. */
  machine(name = 'machine') {
    const home = join(this.path, `home-${name}`);
    mkdirSync(home, { recursive: true });
    writeFileSync(join(home, '.gitconfig'), GIT_CONFIG);
    const PATH = [join(PROJECT, 'bin'), dirname(process.execPath), process.env.PATH].join(delimiter);
    return {
      HOME: home,
      PATH,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_CEILING_DIRECTORIES: dirname(this.path),
      LANG: 'C.UTF-8',
      TMPDIR: tmpdir(),
    };
  }

  folder(name, machine) {
    mkdirSync(join(this.path, name), { recursive: true });
    return new Place(this, join(this.path, name), this.machine(machine));
  }

  /** A repository with one commit, and no store yet. */
  repo(name = 'repo', machine) {
    const repo = this.folder(name, machine);
    copyFolder(repositoryToCopy().path, repo.path);
    return settleCopy(repo);
  }

  bare(name = 'remote.git') {
    const remote = this.folder(name, 'server');
    remote.git('init', '-q', '--bare');
    return remote;
  }

  clone(url, name, machine, ...flags) {
    const clone = this.folder(name, machine);
    clone.git('clone', '-q', ...flags, url, '.');
    return clone;
  }
}

const GIT_CONFIG = `[user]
name = Tester
email = tester@example.com
[init]
defaultBranch = main
[gc]
auto = 0
[maintenance]
auto = false
[receive]
autogc = false
[pack]
threads = 1
[handoff]
sandbox = off
`;

/** A folder on one machine, in which to run git and the program. */
export class Place {
  constructor(box, path, env) {
    this.box = box;
    this.path = path;
    this.env = env;
  }

  at(folder) {
    mkdirSync(join(this.path, folder), { recursive: true });
    return new Place(this.box, join(this.path, folder), this.env);
  }

  withEnv(env) {
    return new Place(this.box, this.path, { ...this.env, ...env });
  }

  /** A linked worktree on a new branch of the same name. */
  worktree(name) {
    this.git('worktree', 'add', '-q', '-b', name, join(this.box.path, name));
    return new Place(this.box, join(this.box.path, name), this.env);
  }

  /** Trimmed output. Throws if git fails. A last argument that is an object gives options, such as `input`. */
  git(...args) {
    const options = typeof args.at(-1) === 'object' ? args.pop() : {};
    const common = { cwd: this.path, env: this.env, stdio: 'pipe', maxBuffer: 1 << 30 };
    return execFileSync('git', args, { ...common, ...options })
      .toString()
      .trim();
  }

  write(name, content, mode) {
    const path = join(this.path, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    if (mode) chmodSync(path, mode);
    return path;
  }

  read(name) {
    return readFileSync(join(this.path, name), 'utf8');
  }

  commit(message = 'Change') {
    this.git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', message);
    return this.git('rev-parse', 'HEAD');
  }

  /** Every ref, except those that only mirror a remote. */
  refs() {
    const lines = this.git('for-each-ref', '--format=%(refname) %(objectname)').split('\n');
    return lines.filter((line) => !/^refs\/(handoff-)?remotes\//.test(line)).join('\n');
  }

  /** A context for the library, which is many times quicker than a process. Its warnings collect in `warnings`. */
  async connect(agent = 'tester', options = {}) {
    const warnings = [];
    const context = await handoff.connect({
      cwd: this.path,
      env: this.env,
      agent,
      warn: (text) => warnings.push(text),
      ...options,
    });
    return Object.assign(context, { warnings });
  }

  /** Runs any program. The promise also has the `child`, for tests that signal it. */
  exec(program, args, { input = '', ...options } = {}) {
    const child = spawn(program, args, { cwd: this.path, env: this.env, ...options });
    const [stdout, stderr] = [[], []];
    child.stdout.on('data', (chunk) => stdout.push(chunk));
    child.stderr.on('data', (chunk) => stderr.push(chunk));
    child.stdin.on('error', () => {}).end(input);
    const result = new Promise((resolve, reject) => {
      child.on('error', reject).on('close', (status, signal) => {
        const bytes = Buffer.concat(stdout);
        resolve({ status, signal, bytes, stdout: bytes.toString(), stderr: Buffer.concat(stderr).toString() });
      });
    });
    return Object.assign(result, { child });
  }

  /** Runs `git handoff`. A last argument that is an object gives options, such as `input`. */
  run(...args) {
    const options = typeof args.at(-1) === 'object' ? args.pop() : {};
    return this.exec(process.execPath, [PROGRAM, ...args], options);
  }

  /** Runs it with --json, and checks the reply against its schema. */
  async json(...args) {
    const { status, stdout, stderr } = await this.run('--json', ...args);
    expect(stdout, stderr).toMatch(/^\{.*\}\n$/);
    const reply = JSON.parse(stdout);
    assertReplyFitsSchema(args, reply);
    return { status, stderr, ...reply };
  }

  /** The `data` of a command that must exit 0. */
  async ok(...args) {
    const reply = await this.json(...args);
    expect(reply.status, JSON.stringify(reply.error ?? reply.data)).toBe(0);
    return reply.data;
  }

  /** The error of a command that must exit with this status and code, and move no ref. */
  async fails(status, code, ...args) {
    const before = this.refs();
    const reply = await this.json(...args);
    expect({ status: reply.status, code: reply.error?.code }, reply.error?.message).toEqual({ status, code });
    expect(this.refs()).toBe(before);
    return reply.error;
  }

  /** The error of a library call that must throw this code, and move no ref. */
  async rejects(code, action) {
    const before = this.refs();
    const error = await action().then(
      () => undefined,
      (thrown) => thrown,
    );
    expect(error?.code, error?.stack).toBe(code);
    expect(this.refs()).toBe(before);
    return error;
  }
}
