// Shell scripts that stand in for agents under `git handoff run`.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as handoff from '../../lib/index.js';
import { project, REQUIRE } from './landing.js';
import { eventually } from './processes.js';

/** `$T` is the task, `$N` counts its runs from 1, and `$S` is a folder outside the repository. `pause` waits for a file there. */
const PRELUDE = `T=$GIT_HANDOFF_TASK
echo "$GIT_HANDOFF_AGENT $T" >> "$S/runs"
N=$(grep -c " $T$" "$S/runs")
cat > "$S/$T.$N.prompt"
pause() { echo $$ > "$S/$T.pid"; until test -e "$S/$1"; do sleep 0.05; done; }
`;
export const WRITES_A_FILE = 'echo "$T" > "$T"';

/** A project with these tasks, each given as the fields of `add`. */
export async function fleet(tasks, { settings = [REQUIRE], ...options } = {}) {
  return withFleet(await project(settings, options), tasks);
}

/** The same, for a project that is made already. */
export async function withFleet(p, tasks) {
  const folder = join(p.repo.box.path, 'agents');
  mkdirSync(folder);
  for (const [id, fields] of Object.entries(tasks)) await handoff.add(p.person, { id, title: `Do ${id}`, ...fields });
  if (p.shared) await handoff.sync(p.person);
  const read = (name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : '');
  return Object.assign(p, {
    events: [],
    read,
    folder,
    open: (name) => writeFileSync(join(folder, name), ''),
    runs: () => read('runs').split('\n').filter(Boolean),
    prompt: (task, number) => read(`${task}.${number}.prompt`),
    /** The process id of the task's agent, once it has paused. */
    async paused(task) {
      await eventually(() => read(`${task}.pid`)).toMatch(/\n/);
      return Number(read(`${task}.pid`));
    },
    agent(name, script = WRITES_A_FILE, clone = p.repo) {
      const path = join(folder, `${name}.sh`);
      writeFileSync(path, `S='${folder}'\n${PRELUDE}${script}\n`);
      clone.git('config', `handoff.runner.${name}.command`, `sh '${path}'`);
    },
    async run(request = {}, { clone = p.repo, signal } = {}) {
      const context = await clone.connect('person');
      const onEvent = ({ task, text }) => p.events.push(task ? `${task}: ${text}` : text);
      return {
        ...(await handoff.run(context, { agents: ['bot'], ...request }, { signal, onEvent })),
        warnings: context.warnings,
      };
    },
  });
}
