import { attempt, fail, ok, warn } from '../../actions/store/checks.js';
import type { DoctorCheck } from '../../generated/types.js';
import { VERSION } from '../../generated/version.js';
import type { Context } from '../../ledger/context.js';
import type { Agent } from '../descriptor.js';
import { AGENTS } from '../registry.js';
import type { Scope } from './layouts.js';
import { obstaclesTo } from './obstacles.js';
import { hasTraces, planSetup } from './setup.js';

/** For `doctor`: the hooks can find the program, and what `setup` installed is current. */
export async function agentChecks({ repository: { root, git } }: Context): Promise<DoctorCheck[]> {
  const scopes: Scope[] = [...(root ? [root] : []), null].map((each) => ({ root: each, env: git.env }));
  const checks: DoctorCheck[] = [];
  for (const scope of scopes)
    for (const agent of AGENTS) checks.push(...(await attempt(agent.name, () => checkFiles(scope, agent))));

  const { status, stdout } = await git.run(['handoff', '--version']);
  const found = stdout.toString().trim();
  const remedy = "put this program's folder first on PATH, as 'npm install --global' does";
  // Without it the hooks fail, and a failed hook blocks nothing.
  if (status !== 0)
    return [
      (checks.length > 0 ? fail : warn)('path', 'git-handoff is not on PATH, so no hook can run it', remedy),
      ...checks,
    ];
  const same = found === `git-handoff ${VERSION}`;
  return [
    same ? ok('path', `${found} is on PATH`) : warn('path', `PATH leads to ${found}, and this is ${VERSION}`, remedy),
    ...checks,
  ];
}

async function checkFiles(scope: Scope, agent: Agent): Promise<DoctorCheck[]> {
  if (!hasTraces(scope, agent)) return [];
  const whose = scope.root ? "the project's set-up" : 'your own set-up';
  const stale = planSetup(scope, agent).filter(({ before, after }) => before !== after);
  const obstacles = (await obstaclesTo(scope, agent)).map(({ problem, remedy }) => warn(agent.name, problem, remedy));
  if (stale.length === 0) return [ok(agent.name, `${whose} is current`), ...obstacles];
  const parts = stale.map(({ part }) => part.what).join(', ');
  const command = `git handoff setup ${agent.name}${scope.root ? '' : ' --user'}`;
  return [warn(agent.name, `missing or out of date in ${whose}: ${parts}`, `run '${command}'`), ...obstacles];
}
