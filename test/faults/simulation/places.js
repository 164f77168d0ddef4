// The real repositories of a world: a bare remote, and clones that each have a HOME, a key, a clock and a network link.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';

export const LEDGER = 'refs/handoff/ledger';
export const VERIFIED = 'refs/handoff-local/verified';
export const FETCHED = 'refs/handoff-remotes/origin/ledger';
const KEPT = 'refs/handoff-local/kept/';
const FOLDERS = process.env.PATH.split(delimiter);
/** git's folder is early, as each folder that is searched in vain adds to the cost of every operation. */
const PATH = [FOLDERS.find((folder) => existsSync(join(folder, 'git'))), dirname(process.execPath), ...FOLDERS].join(
  delimiter,
);
const GIT_CONFIG = `[user]
name = Tester
email = tester@example.com
[init]
defaultBranch = main
defaultRefFormat = files
templateDir =
[handoff]
sandbox = off
[gc]
auto = 0
[maintenance]
auto = false
[receive]
autogc = false
[handoff]
checkpointEvery = 25
`;

class Repository {
  constructor(root, name, gitDir) {
    const home = join(root, `home-${name}`);
    this.name = name;
    this.path = join(root, name);
    this.gitDir = join(this.path, gitDir);
    this.env = {
      HOME: home,
      PATH,
      TMPDIR: root,
      GIT_CONFIG_NOSYSTEM: '1',
    };
    for (const folder of [home, this.path]) mkdirSync(folder);
    writeFileSync(join(home, '.gitconfig'), GIT_CONFIG);
  }

  tryGit(...args) {
    return spawnSync('git', args, { cwd: this.path, env: this.env, encoding: 'utf8', maxBuffer: 1 << 28 });
  }

  git(...args) {
    const { status, stdout, stderr } = this.tryGit(...args);
    if (status !== 0) throw new Error(`git ${args.join(' ')} failed in ${this.name}: ${stderr}${stdout}`);
    return stdout;
  }

  /** Read from git's files, as the checks look after every operation and a process would cost more than most of those. */
  ref(name) {
    return this.#read(name).trim() || new RegExp(`^(\\w+) ${name}$`, 'm').exec(this.#read('packed-refs'))?.[1];
  }

  /** The tips of the ledgers that hold what a sync could not append. Each ref is named after its tip. */
  keptTips() {
    const folder = join(this.gitDir, KEPT);
    const packed = [...this.#read('packed-refs').matchAll(new RegExp(`${KEPT}(\\w+)`, 'g'))].map(([, tip]) => tip);
    return [...packed, ...(existsSync(folder) ? readdirSync(folder) : [])];
  }

  #read(name) {
    const path = join(this.gitDir, name);
    return existsSync(path) ? readFileSync(path, 'utf8') : '';
  }
}

export class Remote extends Repository {
  constructor(root) {
    super(root, 'remote', '.');
    this.git('init', '-q', '--bare');
  }
}

export class Clone extends Repository {
  skewMs = 0;
  /** The text of the one working file. */
  work = '';
  /** The ids of the envelopes that commands here acknowledged. */
  acknowledged = new Set();

  constructor(root, name, remote, { library, bin }) {
    super(root, name, '.git');
    this.library = library;
    this.env.PATH = `${bin}${delimiter}${PATH}`;
    this.remote = remote;
    this.link = join(root, `link-${name}`);
    this.online = true;
    this.git('init', '-q', '-b', name);
    this.git('remote', 'add', 'origin', this.link);
    this.edit('good 0');
    this.git('add', '.');
    this.git('commit', '-qm', 'Start');
  }

  connect() {
    return this.library.connect({ cwd: this.path, env: this.env });
  }

  get online() {
    return existsSync(this.link);
  }

  set online(online) {
    rmSync(this.link, { force: true });
    if (online) symlinkSync(this.remote.path, this.link);
  }

  edit(text) {
    this.work = text;
    writeFileSync(join(this.path, 'work.txt'), `${text}\n`);
  }

  deleteCache() {
    rmSync(join(this.gitDir, 'handoff', 'cache'), { recursive: true, force: true });
  }
}
