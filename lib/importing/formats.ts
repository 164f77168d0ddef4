// The formats that can be imported. All that differs between them is said here, or by their readers.
import { LIMITS } from '../limits.js';
import type { PlanItem, Reader } from './plans/plan.js';

export interface Format {
  /** Absent for beads, whose issues keep more fields than a plan's items have. */
  load?(): Promise<{ read: Reader }>;
  /** The paths that need no `--from`. */
  usualPath?: RegExp;
  mostBytes: number;
  readsFolder?: boolean;
  /** Whether the file is for people to read, and so becomes the spec of its tasks. */
  isSpec?: boolean;
  /** By the name of a plan's file, the files beside it that are part of its context. */
  companions?: Map<string, string[]>;
  /** What a later import knows the same source by, where that is not its path. */
  originOf?(path: string, items: PlanItem[]): string;
}

const ALL = {
  markdown: {
    load: () => import('./markdown/forms.js'),
    usualPath: /\.(md|markdown)$/i,
    mostBytes: LIMITS.importedPlan,
    isSpec: true,
    companions: new Map([
      ['tasks.md', ['proposal.md', 'spec.md', 'requirements.md', 'bugfix.md', 'plan.md', 'design.md']],
    ]),
  },
  taskmaster: {
    load: () => import('./plans/taskmaster.js'),
    usualPath: /\btasks\.json$/i,
    mostBytes: LIMITS.importedPlan,
  },
  ralph: {
    load: () => import('./plans/ralph.js'),
    usualPath: /\bprd\.json$/i,
    mostBytes: LIMITS.importedPlan,
  },
  backlog: {
    load: () => import('./plans/backlog.js'),
    usualPath: /\bbacklog[\\/]?$/,
    mostBytes: LIMITS.importedPlan,
    readsFolder: true,
    // Importing a part of a backlog counts as importing the same backlog.
    originOf: (path) => path.replace(/(\/archive)?\/(tasks|completed|drafts|archive)(\/[^/]+\.md)?$/, ''),
  },
  github: {
    load: () => import('./plans/github.js'),
    mostBytes: LIMITS.importedPlan,
    // gh's output is saved under any name, so only its issues tell which tracker it is.
    originOf: (_, [first]) => /(?<!\S)\S+(?=\/issues\/\d+$)/.exec(first?.body ?? '')?.[0] ?? '',
  },
  beads: {
    usualPath: /\.jsonl$/i,
    mostBytes: LIMITS.importedFile,
  },
} satisfies Record<string, Format>;

export type FormatName = keyof typeof ALL;

export const FORMATS: Record<FormatName, Format> = ALL;
export const IMPORT_FORMATS = Object.keys(ALL) as FormatName[];

export function usualFormatOf(path: string): FormatName | undefined {
  return IMPORT_FORMATS.find((name) => FORMATS[name].usualPath?.test(path));
}
