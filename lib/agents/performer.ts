// How the command line and the MCP server have an action carried out: in this process, or from a sandbox, by its broker.
import type { CaptureStreams } from '../actions/evidence/capture.js';
import type { CaptureRequiredStreams } from '../actions/evidence/capture-required.js';
import type { Repository } from '../git/repository.js';
import type { Context } from '../ledger/context.js';

/** The actions that can be asked of a broker. Its table has a row for each. */
export type Verb =
  | 'abandon'
  | 'add'
  | 'block'
  | 'board'
  | 'capture'
  | 'capture required'
  | 'cat'
  | 'done'
  | 'edit'
  | 'export'
  | 'guard'
  | 'inbox'
  | 'inspect'
  | 'list'
  | 'log'
  | 'memory forget'
  | 'memory list'
  | 'memory read'
  | 'memory write'
  | 'note'
  | 'prime'
  | 'ready'
  | 'release'
  | 'renew'
  | 'review'
  | 'review queue'
  | 'scan'
  | 'scan branches'
  | 'scan for task'
  | 'show'
  | 'status'
  | 'submit'
  | 'whoami'
  | 'yield';

export type Streams = CaptureStreams & CaptureRequiredStreams;

export type Action<Request, Reply> = (context: Context, request: Request, streams?: Streams) => Reply | Promise<Reply>;

export interface Performer {
  agent: string;
  /** The caller is in a run's sandbox. */
  isBrokered?: boolean;
  /** The worktree, and where the caller stands in it. */
  place: Pick<Repository, 'root' | 'folder'>;
  /** Carries `action` out. A broker knows it by `verb`, and runs its own copy. */
  perform<Request extends object | undefined, Reply>(
    verb: Verb,
    action: Action<Request, Reply>,
    request: NoInfer<Request>,
    streams?: Streams,
  ): Promise<Reply>;
  /** The store itself, for an action that no broker serves. In a sandbox it throws `not-served`. */
  direct(): Context;
}

export function performerOf(context: Context): Performer {
  return {
    agent: context.agent,
    place: context.repository,
    perform: async (_verb, action, request, streams) => action(context, request, streams),
    direct: () => context,
  };
}
