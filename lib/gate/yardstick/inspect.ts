// What a change does to the tests and scripts that judge it. Nothing of the project's is executed here.
import { posix } from 'node:path';
import type { CommandLine } from '../../generated/types.js';
import { editCommit, type PathEdit } from '../../git/edit-commit.js';
import type { Git } from '../../git/git.js';
import { changedPaths } from '../../git/merge.js';
import { withObjectReader } from '../../git/object-reader.js';
import { pathLabel } from '../../git/paths.js';
import type { CodeCommit } from '../../git/revisions.js';
import { isLinterFile, withAllowances } from './allowances.js';
import { testsRemoved } from './balance.js';
import type { ChangedFile } from './changed-file.js';
import type { Finding } from './finding.js';
import { manifestOf } from './manifests.js';
import { roleOf } from './roles.js';
import { scriptsChanged } from './scripts/compare.js';
import { walkCommands } from './scripts/reach.js';
import { type Difference, Tree } from './tree.js';
import { BUILD_LIST, planTrial, type Restoration } from './trial.js';

export type { Finding };

export interface Trial {
  /** The new code with the target's tests. No ref names this commit. */
  candidate: CodeCommit;
  /** The files that it has wholly or partly as the target has them. */
  paths: string[];
}

export interface Inspection {
  findings: Finding[];
  /** Absent when running the target's tests could show nothing that the change's own check does not. */
  trial?: Trial;
}

export interface ChangeToInspect {
  /** The target. */
  before: CodeCommit;
  /** The target with the change. */
  after: CodeCommit;
  /** The required commands. */
  commands: CommandLine[];
  /** Pathspecs of more files that count as tests. */
  tests: string[];
}

const REGULAR = '100644';
const EXECUTABLE = '100755';

/** Starts at most one git process to read, one more if there are `tests`, and one more to make a trial. */
export async function inspectChange(git: Git, change: ChangeToInspect): Promise<Inspection> {
  const { before, after, commands, tests } = change;
  if (before.tree === after.tree) return { findings: [] };
  const listed = new Set(tests.length > 0 ? await changedPaths(git, before.tree, after.tree, tests) : []);
  return withObjectReader(git, async (read) => {
    const target = new Tree(read, before.tree);
    const changed = new Tree(read, after.tree);
    const differences = new Map((await target.differences(changed)).map((each) => [pathLabel(each.rawPath), each]));
    const paths = [...differences.keys()];
    const old = await walkCommands(target, commands, paths, listed);
    const now = await walkCommands(changed, commands, paths, listed);
    const scriptFindings = scriptsChanged(old.scripts, now.scripts, paths);
    const scripts = scriptFindings.flatMap((finding) => finding.paths);

    const files: ChangedFile[] = [];
    for (const [path, difference] of differences) {
      const role = (await splitsOffTests(path, target)) ? 'configuration' : roleOf(path, listed.has(path));
      const bearsOnTests = manifestOf(path) || BUILD_LIST.test(path) || isLinterFile(path) || scripts.includes(path);
      if (role === 'product' && !bearsOnTests) continue;
      files.push({
        path,
        role,
        before: difference.before && (await target.textOf(difference.before)),
        after: difference.after && (await changed.textOf(difference.after)),
      });
    }
    const findings = [...testsRemoved(files), ...scriptFindings];
    const plan = planTrial(files, { scripts, words: old.named });
    if (plan.length === 0) return { findings };
    const restorations = await withAllowances(plan, files, changed);
    const edits = restorations.map((restoration) => editOf(restoration, differences.get(restoration.path)));
    const candidate = await editCommit(git, after.commit, edits, "The change with the target's tests");
    return { findings, trial: { candidate, paths: plan.map(({ path }) => path).sort() } };
  });
}

/** A new go.mod makes a folder a module of its own, whose tests `go test ./...` no longer runs. */
async function splitsOffTests(path: string, target: Tree): Promise<boolean> {
  if (!path.endsWith('/go.mod')) return false;
  const names = await target.list(posix.dirname(path));
  return !names.includes('go.mod') && names.some((name) => name.endsWith('_test.go'));
}

function editOf({ path, text }: Restoration, difference: Difference | undefined): PathEdit {
  const { rawPath = Buffer.from(path), before, after } = difference ?? {};
  if (text === undefined) return { path: rawPath, to: before ?? null };
  return { path: rawPath, to: { mode: (before ?? after)?.mode === EXECUTABLE ? EXECUTABLE : REGULAR, text } };
}
