import type { Command } from '../launcher/launch.js';
import type { Network } from './network.js';
import type { Rule } from './rules.js';

/** All that is decided about one command's sandbox. */
export interface Enclosure {
  /** The root of its worktree. */
  root: string;
  rules: Rule[];
  home: string;
  /** A folder of this sandbox's, which the command cannot change. */
  folder: string;
  /** Undefined where the network is open. */
  network: Network | undefined;
}

/** One way to hold a command to its rules. */
export interface Backend {
  name: string;
  /** Whether it can show a file in another's place. */
  canMount: boolean;
  /** Whether the command that `wrap` gives would die of a signal without passing it on. */
  swallowsSignals: boolean;
  /** How a confined program reaches our proxy. Undefined if the backend limits the network by itself. */
  proxyAt: 'socket' | 'port' | undefined;
  wrap(command: Command, enclosure: Enclosure): Command;
}
