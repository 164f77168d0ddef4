// The user's own sandbox, such as a container. It is told the rules, and it alone answers for keeping them.
import { statSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { ignoring } from '../files.js';
import type { Environment } from '../git/git.js';
import type { Backend } from './backend.js';
import { pathsWith } from './rules.js';

const CONTAINER_VARIABLE = /^(DOCKER_(HOST|CONFIG|CERT_PATH)|CONTAINER_HOST|XDG_RUNTIME_DIR)$/;

/** A wrapper starts in the worktree, whose files the agent writes. So a relative path means the person's copy, in `base`. */
export function anchoredWords(words: string[], base: string): string[] {
  const isFile = (word: string): boolean => ignoring([], () => statSync(resolve(base, word)).isFile()) ?? false;
  const isPath = (word: string, index: number): boolean => (index === 0 ? /[\\/]/.test(word) : isFile(word));
  return words.map((word, index) => (!isAbsolute(word) && isPath(word, index) ? resolve(base, word) : word));
}

/** `outside` is our own environment, of which the wrapper itself may need a part, as to reach Docker. */
export function wrapper(words: string[], outside: Environment): Backend {
  const forWrapper = Object.entries(outside).filter(([name]) => CONTAINER_VARIABLE.test(name));
  return {
    name: 'handoff.sandboxCommand',
    canMount: false,
    swallowsSignals: false,
    proxyAt: undefined,
    wrap: (command, { root, rules, network }) => ({
      words: [...words, ...command.words],
      cwd: command.cwd,
      env: {
        ...Object.fromEntries(forWrapper),
        ...command.env,
        GIT_HANDOFF_SANDBOX_WORKTREE: root,
        GIT_HANDOFF_SANDBOX_WRITE: pathsWith(rules, 'write').join('\n'),
        GIT_HANDOFF_SANDBOX_READ: pathsWith(rules, 'read').join('\n'),
        GIT_HANDOFF_SANDBOX_HIDE: pathsWith(rules, 'hidden', 'scratch').join('\n'),
        GIT_HANDOFF_SANDBOX_HOSTS: network?.hosts.join('\n') ?? '',
        GIT_HANDOFF_SANDBOX_VARIABLES: Object.keys(command.env)
          .filter((name) => command.env[name] !== undefined)
          .join('\n'),
      },
    }),
  };
}
