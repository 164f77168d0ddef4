import { spawn, spawnSync } from 'node:child_process';
import { delimiter, isAbsolute } from 'node:path';
import { Readable } from 'node:stream';
import { type HandoffError, isSystemError, storageError, unavailable } from '../errors.js';

export type Environment = Record<string, string | undefined>;

export interface RunOptions {
  input?: string | Uint8Array | Readable;
  /** Takes the output as it arrives, for a caller whose next input depends on it. The result then holds none. */
  onOutput?: (chunk: Buffer) => void;
  env?: Environment;
  timeoutMs?: number;
  /** Allow a transport. Otherwise even a partial clone's fetch on demand is off. */
  network?: boolean;
  /** Run outside our process group, so that killing the group cannot leave git's lock files behind. */
  finishRegardless?: boolean;
  /** It may ask at the terminal for a passphrase or a login. */
  mayAsk?: boolean;
}

export interface GitResult {
  /** Null when a signal or the time limit ended git. */
  status: number | null;
  stdout: Buffer;
  stderr: string;
  timedOut: boolean;
}

/** Where a repository keeps its files, for the reads and writes that need no git process. */
export interface GitFolders {
  gitDir: string;
  commonDir: string;
  /** False where git gives new objects special permissions, or a second id. */
  takesLooseObjects: boolean;
}

interface GitOptions {
  /** `unless-asking` leaves the terminal to the commands that may need it. */
  detach?: 'always' | 'unless-asking';
  email?: string;
  folders?: GitFolders;
}

// Without these, `git replace` could change what we read, and an acknowledged write could be lost in a power cut.
const SAFE_ARGS = ['--no-replace-objects', '--no-optional-locks', '-c', 'core.fsync=loose-object,reference'];
const OFFLINE_ENV = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' };

/** An address that belongs to nobody, as a machine's key is what vouches for a commit. */
const NO_ADDRESS = 'git-handoff@invalid';

/** Runs the git program in one place. */
export class Git {
  readonly cwd: string;
  readonly env: Environment;
  /** The address on the commits that this program makes here. */
  readonly email: string;
  /** Undefined where every question must go to git. */
  readonly folders: GitFolders | undefined;
  private readonly baseArgs: string[];
  private readonly options: GitOptions;

  constructor(cwd: string, env: Environment, baseArgs: string[] = [], options: GitOptions = {}) {
    this.cwd = cwd;
    this.env = env;
    this.email = options.email ?? NO_ADDRESS;
    this.folders = options.folders;
    this.baseArgs = baseArgs;
    this.options = options;
  }

  /** The same place, with more settings or environment. */
  with(baseArgs: string[], env: Environment = {}): Git {
    return new Git(this.cwd, { ...this.env, ...env }, [...this.baseArgs, ...baseArgs], this.options);
  }

  /** The same, but out of reach of the terminal's Ctrl+C. A git that is detached cannot ask for a password. */
  detached(when: GitOptions['detach'] = 'always'): Git {
    const detach = this.options.detach === 'always' ? 'always' : when;
    return new Git(this.cwd, this.env, this.baseArgs, { ...this.options, detach });
  }

  /**
   * Resolves whatever git's exit status is. A git that was killed gave no answer, so that throws, except after a push or
   * a ref update, whose caller must find out how far it got.
   */
  run(args: string[], options: RunOptions = {}): Promise<GitResult> {
    const { input, onOutput, timeoutMs, network, finishRegardless, mayAsk } = options;
    const { detach } = this.options;
    const isDetached = finishRegardless || detach === 'always' || (detach === 'unless-asking' && !mayAsk);
    return new Promise((resolve, reject) => {
      const child = spawn('git', [...SAFE_ARGS, ...this.baseArgs, ...args], {
        cwd: this.cwd,
        env: this.environment(options),
        stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
        detached: isDetached && process.platform !== 'win32',
        windowsHide: true,
      });
      const stdout: Buffer[] = [];
      const stderr: Buffer[] = [];
      const finish = (status: number | null, timedOut: boolean): void => {
        clearTimeout(timer);
        const result = { status, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString(), timedOut };
        if (status === null && !(timedOut || network || finishRegardless)) reject(gitFailure(args, result));
        else resolve(result);
      };
      const giveUp = (): void => {
        child.kill();
        // A transport helper may outlive git and hold the pipes open.
        for (const pipe of child.stdio) pipe?.destroy();
        child.unref();
        finish(null, true);
      };
      const timer = timeoutMs === undefined ? undefined : setTimeout(giveUp, timeoutMs);
      child.stdout?.on('data', onOutput ?? ((chunk: Buffer) => stdout.push(chunk)));
      child.stderr?.on('data', (chunk: Buffer) => stderr.push(chunk));
      // If git stops reading, its exit status says why.
      child.stdin?.on('error', () => {});
      if (child.stdin && input instanceof Readable) input.pipe(child.stdin);
      else child.stdin?.end(input);
      child.on('close', (status) => finish(status, false));
      child.on('error', (cause) => {
        clearTimeout(timer);
        reject(this.startFailure(cause));
      });
    });
  }

  /** Like `run`, but this process does nothing else meanwhile. A short command then need not set up Node's streams. */
  runBlocking(args: string[]): GitResult {
    const { error, status, stdout, stderr } = spawnSync('git', [...SAFE_ARGS, ...this.baseArgs, ...args], {
      cwd: this.cwd,
      env: this.environment({}),
      stdio: ['ignore', 'pipe', 'pipe'],
      maxBuffer: Number.POSITIVE_INFINITY,
      windowsHide: true,
    });
    if (error) throw this.startFailure(error);
    const result = { status, stdout, stderr: stderr.toString(), timedOut: false };
    if (status === null) throw gitFailure(args, result);
    return result;
  }

  /** What git printed. Throws if it failed. */
  async bytes(args: string[], options?: RunOptions): Promise<Buffer> {
    const result = await this.run(args, options);
    if (result.status !== 0) throw gitFailure(args, result);
    return result.stdout;
  }

  /** What git printed, less the final newline. Throws if it failed. */
  async text(args: string[], options?: RunOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, '');
  }

  async lines(args: string[], options?: RunOptions): Promise<string[]> {
    const text = await this.text(args, options);
    return text === '' ? [] : text.split('\n');
  }

  /** For commands that say "there is none" by exiting 1. */
  async textIfAny(args: string[], options?: RunOptions): Promise<string | undefined> {
    const result = await this.run(args, options);
    if (result.status === 1) return undefined;
    if (result.status !== 0) throw gitFailure(args, result);
    return result.stdout.toString().replace(/\n$/, '');
  }

  private environment({ network, env }: RunOptions): Environment {
    // Some outcomes can be told apart only by git's words, so they must not be translated.
    return { ...withAbsolutePath(this.env), LANGUAGE: 'en', ...(network ? {} : OFFLINE_ENV), ...env };
  }

  private startFailure(cause: Error): Error {
    if (!isSystemError(cause, 'ENOENT')) return cause;
    return unavailable('git-unavailable', `cannot run git in '${this.cwd}'`, {
      cause,
      hint: 'check that git is on PATH',
    });
  }
}

/** A relative folder in PATH, such as `node_modules/.bin`, would let the files of a worktree stand in for git or a filter. */
function withAbsolutePath(env: Environment): Environment {
  const folders = env.PATH?.split(delimiter) ?? [];
  if (process.platform === 'win32' || folders.every((folder) => isAbsolute(folder))) return env;
  return { ...env, PATH: folders.filter((folder) => isAbsolute(folder)).join(delimiter) || '/dev/null' };
}

export function gitFailure(args: string[], result: GitResult): HandoffError {
  return storageError(`git ${args.find((arg) => /^[a-z][a-z-]+$/.test(arg))} failed: ${complaintOf(result)}`);
}

/** git's own words for a failure, on one line and without any password that a URL held. */
export function complaintOf({ stderr, status, timedOut }: GitResult, mostLines = 4): string {
  if (timedOut) return 'it did not answer in time';
  const lines = stderr.split(/\r?\n/).filter((line) => !/^(hint:|(remote:)?\s*$)/.test(line));
  const text = lines.slice(0, mostLines).map((line) => line.replace(/^(fatal|error): /, '').trim());
  return (
    text.join('; ').replace(/(:\/\/)[^/@\s]+@/g, '$1') || (status === null ? 'it was killed' : `exit status ${status}`)
  );
}

/** The fields of output that `-z` separated. */
export function splitNul(output: Buffer): Buffer[] {
  const parts: Buffer[] = [];
  for (let start = 0, end = output.indexOf(0); end >= 0; start = end + 1, end = output.indexOf(0, start)) {
    parts.push(output.subarray(start, end));
  }
  return parts;
}
