import { scanRepositories } from '../../actions/evidence/scan-report.js';
import { invalid } from '../../errors.js';
import type { BranchScan, ScanReply } from '../../generated/types.js';
import { scanExitStatus } from '../../model/scan.js';
import { branchScanText, scanText } from '../../views/scan-text.js';
import { lines, shortId } from '../../views/text.js';
import { defineCommand, type Outcome } from '../command.js';
import { atMostOne, duration, HOLDER_FLAGS, holderOptions, repeatable, text, toggle } from '../flags.js';
import type { Invocation } from '../invocation.js';

export default defineCommand({
  group: 'Evidence',
  summary: 'Find the paths that are dirty in more than one worktree',
  description:
    'It exits 0 when coverage is complete and nothing overlaps, 1 when it is complete and something does, 3 when it is partial, and 7 when it is unavailable.',
  flags: {
    branches: toggle(
      "Also find conflicts between the tasks' committed work, and with the target; it exits 1 if there are any",
    ),
    repo: repeatable('Scan the repository at this root, instead of this one'),
    task: text('Keep the report as evidence for this task'),
    private: toggle("Keep the report's bytes on this machine"),
    timeout: duration('How long git may take over one worktree (default 30s)'),
    ...HOLDER_FLAGS,
  },
  reads: 'the working files of every worktree, and the ledger if there is one',
  writes: 'nothing; with --task, the report, the ledger and a git note',
  examples: [
    'git handoff scan',
    'git handoff scan --branches',
    'git handoff scan --repo . --repo ../api --task merge-check',
  ],
  async run({ flags }, invocation) {
    const scope = { repos: flags.repo, timeoutMs: flags.timeout };
    atMostOne({ '--branches': flags.branches, '--repo': flags.repo });
    const branches = flags.branches ? await branchesOf(invocation) : undefined;
    if (flags.task !== undefined) {
      const { scan } = await import('../../actions/evidence/scan.js');
      const request = { ...scope, ...holderOptions(flags), task: flags.task, private: flags.private };
      return outcome(await invocation.perform('scan for task', scan, request), branches);
    }
    const needsTask = (['private', 'generation', 'operation'] as const).find((name) => flags[name] !== undefined);
    if (needsTask) throw invalid('usage', `--${needsTask} needs --task, without which a scan keeps nothing`);
    // A sandbox cannot see the other worktrees.
    if (invocation.broker) {
      const { scan } = await import('../../actions/evidence/scan.js');
      return outcome(await invocation.perform('scan', scan, scope), branches);
    }
    const { cwd, env, output } = invocation;
    const warn = output.warn.bind(output);
    const progress = output.progress.bind(output);
    return outcome(await scanRepositories({ cwd, env, warn, progress, now: () => new Date() }, scope), branches);
  },
});

async function branchesOf(invocation: Invocation): Promise<BranchScan> {
  const { scanBranches } = await import('../../actions/evidence/scan-branches.js');
  return invocation.perform('scan branches', scanBranches, {});
}

function outcome(data: ScanReply, branches: BranchScan | undefined): Outcome {
  const { task, receipt, report, coverage, conclusion } = data;
  const kept =
    report && `${receipt?.replayed ? 'Already kept' : 'Kept'} for '${task?.id}' as report ${shortId(report.sha256)}`;
  const exit = branches?.conflicts.length ? 1 : scanExitStatus({ coverage: coverage.status, conclusion });
  return {
    data: { ...data, ...branches },
    text: lines(scanText(data), kept, branches && branchScanText(branches)),
    exit,
  };
}
