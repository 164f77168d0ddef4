import type { DoctorCheck } from '../../generated/types.js';
import { VERSION } from '../../generated/version.js';
import type { Environment } from '../../git/git.js';
import { probe } from '../../launcher/probe.js';
import type { Context } from '../../ledger/context.js';
import { fail, ok, orFail, warn } from '../../views/doctor-checks.js';
import type { Agent } from '../descriptor.js';
import type { Scope } from '../places.js';
import { AGENTS } from '../registry.js';
import { versionProblem } from '../version.js';
import { hasTraces, partsOf } from './layouts.js';
import { hasLocalSetup, localPartsIn } from './local.js';
import { obstaclesTo } from './obstacles.js';
import { isChange, Plan, whatIsIn } from './plan.js';

const VERSION_WITHIN_MS = 20_000;

/** For `doctor`: the hooks can find the program, what `setup` installed is current, and its agent is new enough. */
export async function agentChecks({ repository: { root, git } }: Context): Promise<DoctorCheck[]> {
  const scopes: Scope[] = [...(root ? [root] : []), null].map((each) => ({ root: each, env: git.env }));
  const checks: DoctorCheck[] = [];
  for (const agent of AGENTS) {
    const present = scopes.filter((scope) => hasTraces(scope, agent) || hasLocalSetup(scope, agent));
    for (const scope of present) checks.push(...(await orFail(agent.name, () => checkFiles(scope, agent))));
    if (present.length > 0) checks.push(...checkVersion(agent, git.env));
  }

  const { status, stdout } = await git.run(['handoff', '--version']);
  const found = stdout.toString().trim();
  const remedy = "put this program's folder first on PATH, as 'npm install --global' does";
  // Without git-handoff on PATH, the hooks fail silently.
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

async function checkFiles({ root, env }: Scope, agent: Agent): Promise<DoctorCheck[]> {
  const local = hasLocalSetup({ root, env }, agent);
  const scope = { root, env, local };
  const [whose, flag] = local
    ? ['your local set-up', ' --local']
    : root
      ? ["the project's set-up", '']
      : ['your own set-up', ' --user'];
  const parts = root && local ? localPartsIn(agent, { root, env }).untracked : partsOf(agent, scope);
  const stale = new Plan().add(parts).edits.filter(isChange).map(whatIsIn).join(', ');
  const files = stale
    ? warn(agent.name, `missing or out of date in ${whose}: ${stale}`, `run 'git handoff setup ${agent.name}${flag}'`)
    : ok(agent.name, `${whose} is current`);
  return [files, ...(await obstaclesTo(scope, agent)).map(({ problem, remedy }) => warn(agent.name, problem, remedy))];
}

/** A teammate's agent need not be installed here, so one that does not answer is passed over. */
function checkVersion(agent: Agent, env: Environment): DoctorCheck[] {
  if (!agent.lowestVersion) return [];
  const { status, stdout, stderr } = probe({
    words: [agent.program, '--version'],
    cwd: '.',
    env,
    timeoutMs: VERSION_WITHIN_MS,
  });
  const problem = status === 0 && versionProblem(agent, stdout + stderr);
  return problem ? [warn(agent.name, problem, `update ${agent.title}`)] : [];
}
