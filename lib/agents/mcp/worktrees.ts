// Which worktree a call is about. An agent may move to another while its server stays where it was started.
import { isAbsolute } from 'node:path';
import { invalid } from '../../errors.js';
import { hasLinkedWorktrees } from '../../git/on-disk.js';
import { withoutLocation } from '../../git/repository.js';
import type { Context } from '../../ledger/context.js';
import { type ConnectOptions, connect } from '../connect.js';

/** How long reads go on using what was learned about a folder, such as its settings. Writes always look again. */
const FRESH_MS = 10_000;

export class Worktrees {
  private readonly options: ConnectOptions;
  private readonly recent = new Map<string, { context: Context; at: number }>();
  private launch: Context | undefined;

  constructor(options: ConnectOptions) {
    this.options = { ...options, env: withoutLocation(options.env) };
  }

  /** The repository and the name that the server was started with. Outside a repository, each call says so. */
  async atLaunch(): Promise<Context> {
    this.launch ??= await connect(this.options);
    return this.launch;
  }

  async toRead(cwd: string = this.options.cwd): Promise<Context> {
    const known = this.recent.get(cwd);
    return known && performance.now() - known.at < FRESH_MS ? known.context : this.open(cwd);
  }

  /** A write binds a claim or a handoff to a worktree, so it never guesses between several. */
  async toWrite(cwd: string | undefined): Promise<Context> {
    const { commonDir, gitDir } = (await this.atLaunch()).repository;
    if (cwd === undefined && gitDir === commonDir && hasLinkedWorktrees(commonDir)) {
      throw invalid('usage', 'this repository has several worktrees, and the server cannot see which one you are in', {
        hint: 'call again with cwd, the absolute path of your working folder',
      });
    }
    return this.open(cwd ?? this.options.cwd);
  }

  private async open(cwd: string): Promise<Context> {
    if (!isAbsolute(cwd)) throw invalid('invalid-field', 'cwd must be an absolute path', { data: { field: 'cwd' } });
    const { agent, repository } = await this.atLaunch();
    const context = await connect({ ...this.options, cwd, agent });
    if (context.repository.commonDir !== repository.commonDir)
      throw invalid('other-repository', `'${cwd}' is not in the repository that this server was started in`);
    this.recent.set(cwd, { context, at: performance.now() });
    return context;
  }
}
