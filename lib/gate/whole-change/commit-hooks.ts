// Has the project's pre-commit and commit-msg hooks judge an agent's work, as one commit of its whole change. So it makes no
// difference whether the agent committed with --no-verify, or a run saved the work without hooks.
import { existsSync, lstatSync, readFileSync, writeFileSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { type HandoffError, refused } from '../../errors.js';
import { isRunsOwn } from '../../git/commit-work.js';
import { Git, splitNul } from '../../git/git.js';
import { withoutHooks } from '../../git/hooks.js';
import { type Repository, requireWorktree } from '../../git/repository.js';
import { withScratchFolder } from '../../git/scratch.js';
import { locateWorktrees } from '../../git/worktrees.js';
import type { Context } from '../../ledger/context.js';
import type { Board } from '../../model/board.js';
import type { Task } from '../../model/state.js';
import {
  creditsOf,
  type Description,
  describeTask,
  messageOf,
  parseMessage,
  trailersOf,
} from '../../project/landed-message.js';
import { runUnder, type SandboxTerms } from '../../sandbox/confine.js';
import { endOfOutput } from '../../views/output-text.js';
import { lines, oneLine } from '../../views/text.js';
import { termsForHook } from '../hook-terms.js';
import type { Work } from './work.js';

const EVENTS = ['pre-commit', 'commit-msg'] as const;
type Event = (typeof EVENTS)[number];
/** So many of a worker's own commit messages are tried. */
const OWN_MESSAGES = 3;

export interface HookLimits {
  timeoutMs?: number;
  signal?: AbortSignal;
  sandbox: SandboxTerms | undefined;
}

export interface HookVerdict {
  /** The first refusal. A hook that reformats files often refuses only because it has done so. */
  refusal?: HandoffError;
  /** What commit-msg accepted for the commit that lands, with its own edits. Undefined without such a hook. */
  message?: string;
  /** Whether commit-msg refuses the message of a commit that would land as it is. */
  needsSquash: boolean;
}

export interface Authorship {
  board: Board;
  task: Task;
  agent: string;
  result: string | null;
  landsEachCommit: boolean;
}

export class CommitHooks {
  private readonly context: Context;
  private readonly repository: Repository;
  private readonly limits: HookLimits;
  /** For each hook that the project has, its folder. One that only git's config names has none. */
  private readonly folders: Map<Event, string | undefined>;

  private constructor(
    context: Context,
    repository: Repository,
    limits: HookLimits,
    folders: Map<Event, string | undefined>,
  ) {
    this.context = context;
    this.repository = repository;
    this.limits = limits;
    this.folders = folders;
  }

  /** Undefined if the project has neither hook. */
  static async find(context: Context, repository: Repository, limits: HookLimits): Promise<CommitHooks | undefined> {
    const root = requireWorktree(repository);
    const query = ['config', '-z', '--type=path', '--get-regexp', '^(core\\.hookspath|hook\\..*\\.event)$'];
    // The worktree's `.git` file may lead to a sandbox's git folder, whose settings are the worker's.
    const { stdout } = await new Git(root, repository.git.env, [`--git-dir=${repository.gitDir}`]).run(query);
    const config = splitNul(stdout).map((entry) => String(entry).split('\n'));
    const folder = config.findLast(([key]) => key === 'core.hookspath')?.[1] ?? join(repository.commonDir, 'hooks');
    // husky's folder is relative and ignored, so a worktree has it only if set-up has made it.
    const main = isAbsolute(folder) ? undefined : (await locateWorktrees(repository)).find((each) => each.main);
    const folders = new Map<Event, string | undefined>();
    for (const event of EVENTS) {
      const found = [root, main?.path ?? root]
        .map((top) => resolve(top, folder))
        .find((each) => existsSync(join(each, event)));
      if (found || config.some(([key, value]) => key?.startsWith('hook.') && value === event))
        folders.set(event, found);
    }
    return folders.size > 0 ? new CommitHooks(context, repository, limits, folders) : undefined;
  }

  /** The worktree must be clean. Whatever pre-commit changes is left in the working files. */
  async judge(work: Work, authorship: Authorship): Promise<HookVerdict> {
    if (work.changes.length === 0) return { needsSquash: false };
    const git = withoutHooks(this.repository);
    const moveHead = (to: string): Promise<Buffer> => git.bytes(['update-ref', '-m', 'handoff: hooks', 'HEAD', to]);
    // The hooks must find the whole change staged. After a kill it stays staged, and the next attempt commits it.
    await moveHead(work.base);
    try {
      const output = await this.run('pre-commit', []);
      if (output !== undefined) return { refusal: refusalBy('pre-commit', output), needsSquash: false };
      return this.folders.has('commit-msg') ? await this.judgeMessages(work, authorship) : { needsSquash: false };
    } finally {
      await moveHead(work.head.commit);
    }
  }

  private async judgeMessages(work: Work, authorship: Authorship): Promise<HookVerdict> {
    const outputs: string[] = [];
    for (const candidate of messagesFor(work, authorship)) {
      const { message, output } = await this.tryMessage(candidate);
      if (output === undefined)
        return { message, needsSquash: authorship.landsEachCommit && (await this.refusesAny(work)) };
      outputs.push(output);
    }
    return { refusal: refusalBy('commit-msg', outputs[0] as string), needsSquash: false };
  }

  private async refusesAny({ change }: Work): Promise<boolean> {
    for (const { parents, message } of change.commits)
      if (parents.length === 1 && (await this.tryMessage(message)).output !== undefined) return true;
    return false;
  }

  private tryMessage(message: string): Promise<{ message: string; output: string | undefined }> {
    const tryIn = async (folder: string): Promise<{ message: string; output: string | undefined }> => {
      const file = join(folder, 'COMMIT_EDITMSG');
      writeFileSync(file, message);
      const output = await this.run('commit-msg', [file], [folder]);
      // A confined hook could leave a link there, to a file that it may not read itself.
      const isFile = lstatSync(file, { throwIfNoEntry: false })?.isFile();
      return { message: isFile ? readFileSync(file, 'utf8') : message, output };
    };
    return this.limits.sandbox ? withScratchFolder(tryIn) : tryIn(this.repository.gitDir);
  }

  /** What the hook said, if it refused. */
  private async run(event: Event, args: string[], writable: string[] = []): Promise<string | undefined> {
    const { context, repository, folders } = this;
    const { sandbox, ...limits } = this.limits;
    if (!folders.has(event)) return undefined;
    const folder = folders.get(event);
    const settings = folder ? ['-c', `core.hooksPath=${folder}`] : [];
    const terms = sandbox && (await termsForHook({ ...sandbox, writable }, repository, folder, event));
    const { exitStatus, interruption, output } = await runUnder(context, repository, terms, {
      ...limits,
      words: ['git', ...settings, 'hook', 'run', '--ignore-missing', event, '--', ...args],
      cwd: requireWorktree(repository),
      env: { ...repository.git.env, GIT_EDITOR: ':' },
      unattended: repository,
    });
    if (exitStatus === 0 && !interruption) return undefined;
    return lines(endOfOutput(output), interruption && `(it was stopped: ${interruption})`);
  }
}

/**
 * The messages that the work could land with, best first. Where the hook refuses the whole description, its parts are tried
 * alone, and last the title as a conventional commit of the type that promises least.
 */
function messagesFor({ change: { commits } }: Work, { board, task, agent, result }: Authorship): string[] {
  const { title } = task.definition;
  const trailers = [...trailersOf(task.name, agent), ...creditsOf(commits)];
  const whole = describeTask(board, task, commits, [result]);
  const own = commits
    .filter((commit) => commit.parents.length === 1 && !isRunsOwn(commit))
    .toReversed()
    .slice(0, OWN_MESSAGES)
    .map(({ message }) => parseMessage(message));
  const conventional = oneLine(
    `chore: ${title.replace(/^\p{Lu}(?!\p{Lu})/u, (first) => first.toLowerCase()).replace(/\.$/, '')}`,
    72,
  );
  const under = (subject: string, body = ''): Description[] => [
    { ...whole, subject },
    { ...whole, subject, body },
  ];
  const candidates = [
    ...under(whole.subject, own.find(({ subject }) => subject === whole.subject)?.body),
    ...under(title),
    ...own.flatMap(({ subject, body }) => under(subject, body)),
    ...under(conventional),
  ];
  return [...new Set(candidates.map((each) => messageOf(each, trailers)))];
}

const HINTS: Record<Event, string> = {
  'pre-commit': 'mend what it names; the hook judges the whole change, however that was committed',
  'commit-msg':
    "commit with a message that it accepts, or end your summary with a line 'Commit message:' and then the message",
};

function refusalBy(event: Event, output: string): HandoffError {
  return refused('hook-refused', lines(`the project's ${event} hook refuses the work`, output), {
    data: { hook: event },
    hint: HINTS[event],
  });
}
