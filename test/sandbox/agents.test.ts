// Workers and reviewers in the sandbox, played by scripts.
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runnerFor } from '../../lib/agents/runners/choose.js';
import { startAgent } from '../../lib/agents/runners/session.js';
import { confined } from '../../lib/sandbox/confine.js';
import { fleet } from '../support/agents.js';
import { REQUIRE } from '../support/landing.js';
import { eventually } from '../support/processes.js';
import { Place } from '../support/sandbox.js';

async function confinedFleet(tasks, options) {
  const p = await fleet(tasks, options);
  p.repo.git('config', 'handoff.sandbox', 'on');
  p.repo.git('config', 'handoff.sandboxWrite', p.folder);
  return Object.assign(p, { user: new Place(p.repo.box, p.repo.env.HOME, p.repo.env) });
}

test('a worker commits and submits, and a reviewer runs the tests and changes nothing', async () => {
  const settings = ['setup = mkdir -p deps && echo installed > deps/tool', REQUIRE];
  const p = await confinedFleet({ one: {} }, { settings, files: { '.gitignore': 'deps\n' } });
  p.agent(
    'bot',
    `set -e; echo work > one; git add one; git stash -q; git stash pop -q; git add one; git commit -qm Mine
     git handoff note one 'Half way'; git handoff capture --required; git handoff submit --result Submitted`,
  );
  p.agent(
    'critic',
    `{ cat deps/tool; sh check.sh && echo passed; cat '${p.repo.path}'/.git/handoff/run/logs/*/*/prompt; } > "$S/seen" 2> /dev/null
     echo spoilt > one; git commit -qam Spoilt && echo committed >> "$S/seen"
     git branch -f handoff-run/one; git --git-dir='${p.repo.path}/.git' branch -f handoff-run/one HEAD
     git handoff submit one || echo refused >> "$S/seen"
     echo 'Verdict: approve'`,
  );
  const { landed } = await p.run({ reviewers: ['critic'] });
  expect(landed, p.events.join('\n')).toEqual(['one']);
  expect(p.read('seen')).toBe('installed\npassed\ncommitted\nrefused\n');
  expect([p.repo.git('show', 'main:one'), p.repo.git('log', '--all', '--grep=Spoilt')]).toEqual(['work', '']);
  expect(await p.task('one')).toMatchObject({
    result: 'Submitted',
    notes: [{ text: 'Half way' }, { agent: 'critic' }],
  });
});

test("a runner's program starts wherever it is installed, and shows nothing that lies beside it", async () => {
  const places = ['home', 'checkout', 'package', 'wrapped'];
  const p = await confinedFleet(Object.fromEntries(places.map((name) => [name, {}])));
  const { user, repo } = p;
  const secrets = [
    user.write('diary.txt', 'secret'),
    user.write('tools/diary.txt', 'secret'),
    repo.write('.env', 'secret'),
  ];
  repo.write('.git/info/exclude', '.env\nagent.sh\n');
  const work = `cat ${secrets.join(' ')} > "$GIT_HANDOFF_TASK"; echo "$GIT_HANDOFF_AGENT" >> "$GIT_HANDOFF_TASK"\n`;
  user.write('agent.sh', work);
  user.write('store/node_modules/helper/work.sh', work);
  const inPackage = user.write(
    'store/node_modules/agent/cli',
    '#!/bin/sh\n. "$(dirname "$(readlink -f "$0")")/../helper/work.sh"\n',
    0o755,
  );
  symlinkSync(inPackage, join(user.path, 'linked'));
  user.write('tools/work.sh', work);
  const real = user.write('tools/real.sh', '#!/bin/sh\n. "$(dirname "$0")/work.sh"\n', 0o755);
  const commands = {
    home: 'sh ~/agent.sh',
    checkout: repo.write('agent.sh', `#!/bin/sh\n${work}`, 0o755),
    package: '~/linked',
    wrapped: user.write('wrapper', `#!/bin/sh\nexec '${real}' "$@"\n`, 0o755),
  };
  for (const name of places) repo.git('config', `handoff.runner.${name}.command`, commands[name]);
  expect((await p.run({ agents: places })).landed, p.events.join('\n')).toHaveLength(4);
  expect(p.events).toContainEqual(expect.stringContaining(`git config --add handoff.sandboxRead ${secrets[0]}`));
  expect(places.map((name) => repo.git('show', `main:${name}`)).sort()).toEqual(places.toSorted());
});

test('a message stops a confined agent, which goes on with it', async () => {
  const p = await confinedFleet({});
  p.agent('bot', `if test $N = 1; then trap 'echo stopped > "$S/stopped"; exit' TERM; pause never; fi; echo Done`);
  const context = await p.repo.connect();
  const worktree = (await p.desk.connect()).repository;
  const result = await confined(context, { worktree, access: 'write', network: [] }, async (confinement) => {
    const request = { cwd: p.desk.path, prompt: 'Build it.', env: { GIT_HANDOFF_TASK: 'one' }, confinement };
    const session = startAgent(context, runnerFor(context.repository, 'bot'), request);
    await p.paused('one');
    session.send('Use euros.');
    return session.result;
  });
  expect(result).toMatchObject({ outcome: 'finished', text: 'Done\n', undelivered: [] });
  expect([p.read('stopped'), p.prompt('one', 2)]).toEqual(['stopped\n', 'Build it.\n\nUse euros.']);
});

const LOGIN = '"$CLAUDE_CONFIG_DIR/.credentials.json"';
const loginOf = (generation) => ({
  accessToken: `dummy-Access-${generation}-7f3k9q`,
  refreshToken: `dummy-Refresh-${generation}-2m8x4z`,
  expiresAt: Date.parse('2020-01-01') + generation,
});
const refreshTo = (generation, more) =>
  `echo '${JSON.stringify({ claudeAiOauth: { ...loginOf(generation), ...more } })}' > ${LOGIN}`;

/** Scripts that answer as Claude Code does, for a user who is logged in to it and to Codex. */
function withClaude(p, scripts) {
  const original = { claudeAiOauth: { ...loginOf(1), scopes: ['chat'] }, mcpOAuth: { host: 'other-service' } };
  p.user.write('.claude/.credentials.json', JSON.stringify(original), 0o600);
  p.user.write('.claude/settings.json', '{"model":"mine"}');
  p.user.write('.claude/skills/one/SKILL.md', 'my-skill');
  p.user.write('.codex/auth.json', '{"tokens":{"access_token":"other-agent"}}');
  for (const [name, script] of Object.entries(scripts)) {
    const finish = `printf '{"type":"result","subtype":"success","session_id":"s-%s","result":"%s"}\\n' "$T" "\${REPLY-Done}"`;
    p.agent(name, `${script}\n${finish}`);
    const status = `test "$1" = auth && echo '{"loggedIn":true,"authMethod":"claude.ai"}' && exit\n`;
    p.repo.box.folder('agents').write(`${name}.sh`, status + p.read(`${name}.sh`));
    p.repo.git('config', `handoff.runner.${name}.type`, 'claude');
  }
  const expectLogin = (generation) =>
    expect(JSON.parse(p.user.read('.claude/.credentials.json'))).toEqual({
      ...original,
      claudeAiOauth: { ...original.claudeAiOauth, ...loginOf(generation) },
    });
  return { expectLogin };
}

test("a refreshed login reaches the user and the other slot, and nothing else of an agent's state does", async () => {
  const check = 'require = sh check.sh && ! env | grep -e CLAUDE -e TOKEN';
  const p = await confinedFleet({ one: {}, two: {} }, { settings: [check] });
  const look = `{ ls "$CLAUDE_CONFIG_DIR"; cat "$CLAUDE_CONFIG_DIR"/settings.json "$CLAUDE_CONFIG_DIR"/skills/*/* ${LOGIN}
    cat ~/.codex/auth.json; env | grep _TOKEN=; echo "$@"; } > "$S/$T.$N.seen" 2> /dev/null`;
  const until = (generation) => `until grep -q Refresh-${generation} ${LOGIN}; do sleep 0.05; done`;
  const { expectLogin } = withClaude(p, {
    bot: `${look}
      case $T$N in
        one1) pause two.pid; ${refreshTo(2, { scopes: ['planted'] })}; ${until(3)}; touch red
          echo planted | tee "$CLAUDE_CONFIG_DIR/conversation" "$CLAUDE_CONFIG_DIR/settings.json" "$CLAUDE_CONFIG_DIR/skills/one/SKILL.md" >&2;;
        two1) pause one.pid; ${until(2)}; ${refreshTo(3)}; touch two; ${until(3)}
          git handoff note two "It is ${loginOf(1).accessToken}" || touch "$S/refused"
          REPLY="It is ${loginOf(2).accessToken}";;
        one2) rm red ${LOGIN}; touch one; ln -s ~/.codex/auth.json ${LOGIN};;
      esac`,
    critic: `${look}; cp "$S/$T.$N.seen" "$S/$T.review"; REPLY='Verdict: approve'`,
  });
  const clone = p.repo.withEnv({
    CLAUDE_CODE_OAUTH_TOKEN: 'dummy-Own-5t1w8p',
    COPILOT_GITHUB_TOKEN: 'dummy-Other-6r2v',
  });
  const { landed } = await p.run({ agents: ['bot:2'], reviewers: ['critic'], timeoutMs: 120_000 }, { clone });
  expect(landed.toSorted(), p.events.join('\n')).toEqual(['one', 'two']);
  expectLogin(3);
  expect([p.user.read('.claude/settings.json'), p.user.read('.claude/skills/one/SKILL.md')]).toEqual([
    '{"model":"mine"}',
    'my-skill',
  ]);
  expect(readdirSync(join(p.user.path, '.claude')).sort()).toEqual(['.credentials.json', 'settings.json', 'skills']);

  for (const name of ['one.1.seen', 'one.2.seen', 'two.1.seen', 'one.review', 'two.review']) {
    expect(p.read(name), name).toMatch(/"mine".*my-skill.*dummy-Refresh.*CLAUDE_CODE_OAUTH_TOKEN=dummy-Own/s);
    expect(p.read(name), name).not.toMatch(/planted|other-agent|other-service|dummy-Other/);
    expect(p.read(name).startsWith('conversation'), name).toBe(name === 'one.2.seen');
  }
  expect(p.read('one.2.seen')).toContain('--resume s-one');
  expect([existsSync(join(p.folder, 'refused')), (await p.task('two')).result]).toEqual([
    true,
    expect.stringMatching(/^It is \$LOGIN/),
  ]);
  expect(readdirSync(join(p.repo.path, '.git/handoff/run/agents'))).toEqual([]);
});

test('a login that was refreshed just before a kill is taken back by the next run', async () => {
  const p = await confinedFleet({ one: {} });
  const { expectLogin } = withClaude(p, {
    bot: `if test $N = 1; then pause stopped; ${refreshTo(2)}; touch "$S/refreshed"; pause never; fi; cp ${LOGIN} "$S/seen"; touch one`,
  });
  const first = p.repo.run('run', '--agent', 'bot');
  await p.paused('one');
  first.child.kill('SIGSTOP');
  p.open('stopped');
  await eventually(() => existsSync(join(p.folder, 'refreshed'))).toBe(true);
  first.child.kill('SIGKILL');
  await first;
  expectLogin(1);

  expect((await p.run()).landed, p.events.join('\n')).toEqual(['one']);
  expectLogin(2);
  expect(readFileSync(join(p.folder, 'seen'), 'utf8')).toContain('Refresh-2');
});

test("Cursor's stand-in gets its login, and its commands still find the user's mirror", async () => {
  const p = await confinedFleet({ one: {} });
  p.user.write('.config/cursor/auth.json', '{"accessToken":"dummy-1","refreshToken":"dummy-2"}');
  p.user.write('.config/pip/pip.conf', '[global]\nindex-url = https://mirror.invalid/simple\n');
  const script = `test "$1" = status && echo 'Logged in' && exit
    cat "$XDG_CONFIG_HOME/pip/pip.conf" > one; sed -i s/dummy-/renewed-/g "$XDG_CONFIG_HOME/cursor/auth.json"
    echo '{"type":"result","subtype":"success","result":"Done"}'`;
  p.repo.git('config', 'handoff.runner.bot.command', `sh ${p.user.write('cursor.sh', script)}`);
  p.repo.git('config', 'handoff.runner.bot.type', 'cursor');
  expect((await p.run()).landed, p.events.join('\n')).toEqual(['one']);
  expect(p.repo.git('show', 'main:one')).toContain('mirror.invalid');
  expect(JSON.parse(p.user.read('.config/cursor/auth.json'))).toEqual({
    accessToken: 'renewed-1',
    refreshToken: 'renewed-2',
  });
});

test("a worker captures and submits through the broker under the user's own wrapper", async () => {
  const p = await confinedFleet({ one: {} });
  p.repo.git('config', 'handoff.sandboxCommand', 'env WRAPPED=yes');
  p.agent(
    'bot',
    'set -e; echo $WRAPPED > one; git add one; git commit -qm Mine; git handoff capture --required; git handoff submit --result Mine',
  );
  expect((await p.run()).landed, p.events.join('\n')).toEqual(['one']);
  expect([p.repo.git('show', 'main:one'), (await p.task('one')).result]).toEqual(['yes', 'Mine']);
});

test("run refuses Copilot with only gh's token, before it starts anything", async () => {
  const p = await confinedFleet({ one: {} });
  p.agent('bot');
  p.repo.git('config', 'handoff.runner.bot.type', 'copilot');
  const error = await p.repo.rejects('agent-not-logged-in', () =>
    p.run({}, { clone: p.repo.withEnv({ GH_TOKEN: 'dummy' }) }),
  );
  expect([error.hint, p.runs()]).toEqual([expect.stringContaining('Copilot Requests'), []]);
});
