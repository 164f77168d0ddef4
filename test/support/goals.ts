// A project with one scripted agent that plans, works and checks goals.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as handoff from '../../lib/index.js';
import { project, REQUIRE } from './landing.js';

/** The Nth start in a role runs the script ROLE.N, or else ROLE. A worker with no script writes a file named after its task. */
const AGENT = `dir=$(dirname "$0"); role=$GIT_HANDOFF_ROLE; n=1
while ! mkdir "$dir/started.$role.$n" 2>/dev/null; do n=$((n + 1)); done
cat > "$dir/started.$role.$n/prompt"
for script in "$dir/$role.$n" "$dir/$role"; do test -e "$script" && exec sh "$script"; done
echo done > "$GIT_HANDOFF_TASK.txt"
`;

export const PLAN = {
  title: 'A cart',
  context: 'No breaking change.',
  acceptance: ['An empty cart totals 0'],
  tasks: [
    { id: 'total', title: 'Add the total', body: 'Sum the prices.', after: ['basket'] },
    { id: 'basket', title: 'Add the basket', body: 'Hold items.', after: [] },
  ],
};
export const SMALL_PLAN = { ...PLAN, tasks: PLAN.tasks.slice(1) };

/** A script that prints a reply which ends in this JSON. */
export function replying(json, before = 'I have looked.') {
  return `cat <<'END'\n${before}\n\`\`\`json\n${JSON.stringify(json, null, 1)}\n\`\`\`\nEND\n`;
}

export function finding(...titles) {
  return replying({ gaps: titles.map((title) => ({ title, body: `To see it: ${title}` })) }, 'I ran the product.');
}

/** Gives each of `repos` the agent `bot`, with its scripts in `folder`. */
export function scriptedAgent(folder, repos, scripts) {
  const script = (more) => {
    for (const [name, text] of Object.entries(more)) folder.write(name, text);
  };
  script({ 'agent.sh': AGENT, ...scripts });
  for (const repo of repos) repo.git('config', 'handoff.runner.bot.command', `sh ${join(folder.path, 'agent.sh')}`);
  const prompts = (role) => {
    const found = [];
    const path = () => join(folder.path, `started.${role}.${found.length + 1}`, 'prompt');
    while (existsSync(path())) found.push(readFileSync(path(), 'utf8'));
    return found;
  };
  return { script, prompts, folder };
}

export async function goalProject(scripts, options = {}) {
  const p = await project([REQUIRE], options);
  const bot = scriptedAgent(p.repo.box.folder('bot'), [p.repo, p.b].filter(Boolean), scripts);
  // A context reads git's config once.
  p.person = await p.repo.connect('person');
  return Object.assign(p, {
    bot,
    plan: (request = {}, streams = {}) =>
      handoff.plan(p.person, { goal: 'Let people buy things', id: 'cart', agent: 'bot', ...request }, streams),
    run: (request = {}, context = p.person) => handoff.run(context, { agents: ['bot'], ...request }),
    task: async (task) => (await handoff.show(p.person, { task })).task,
    ready: async () => (await handoff.ready(p.person)).tasks.map(({ id }) => id),
  });
}
