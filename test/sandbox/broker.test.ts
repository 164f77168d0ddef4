// Scripted agents under a real run, in the real sandbox, which reach the store only through their broker.
import { copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { fleet } from '../support/agents.js';
import { eventually } from '../support/processes.js';

/** `ask NAME WORDS...` runs a command with --json, and keeps its exit status and its reply under that name. */
const ASK = `ask() { name=$1; shift; git handoff --json "$@" > "$S/$name.json" 2> "$S/$name.err"; echo $? > "$S/$name.status"; }`;

/** With the sandbox on. The agents' folder is outside it, so they are given it to write to. */
async function confinedFleet(tasks, options) {
  const p = await fleet(tasks, options);
  p.repo.git('config', 'handoff.sandbox', 'on');
  p.repo.git('config', 'handoff.sandboxWrite', p.folder);
  const key = join(p.repo.env.HOME, '.config', 'git-handoff', 'key');
  const reply = (name) => {
    expect(p.read(`${name}.json`), `${name}: ${p.read(`${name}.err`)}`).not.toBe('');
    return { status: Number(p.read(`${name}.status`)), ...JSON.parse(p.read(`${name}.json`)) };
  };
  const outcome = (name) => `${reply(name).status} ${reply(name).error?.code ?? 'ok'}`;
  return Object.assign(p, { key, reply, outcome });
}

/** A hook that says whether it could read the key. */
function hookIn(p, name) {
  const says = `if cat '${p.key}' > /dev/null 2>&1; then echo free; else echo confined; fi`;
  p.repo.write(`.git/hooks/${name}`, `#!/bin/sh\n${says} >> '${p.folder}/${name}'\n`, 0o755);
}

function toolCalls(...calls) {
  const clientInfo = { name: 'test', version: '1' };
  const messages = [
    { id: 0, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } },
    { method: 'notifications/initialized' },
    ...calls.map(([name, args], index) => ({ id: index + 1, method: 'tools/call', params: { name, arguments: args } })),
  ];
  return messages.map((message) => JSON.stringify({ jsonrpc: '2.0', ...message })).join('\n');
}

test('a confined worker uses its verbs, tools and hook, and a confined reviewer only reads', async () => {
  const p = await confinedFleet({ one: {} });
  hookIn(p, 'pre-commit');
  p.agent(
    'bot',
    `${ASK}
    echo '{"hook_event_name": "SessionStart"}' | git handoff hook --agent claude > "$S/primed"
    echo 'From a file inside' > "$TMPDIR/note"
    ask note note --file "$TMPDIR/note"
    ask found add 'Found on the way' --id found --found-during one --defer-until 2099-01-01
    echo one > one; git add one; git commit -qm Work --no-verify
    ONLY_MINE=yes ask probe capture -- sh -c "echo \\"\\$ONLY_MINE\\"; cat '${p.key}' '$TMPDIR/note'; git log -1 --format=%s; git handoff note Nested"
    ask required capture --required
    env -i PATH="$PATH" git handoff mcp > "$S/mcp" <<'END'
${toolCalls(['memory_write', { name: 'tip', text: 'Use the mock' }], ['submit', { result: 'Mine' }])}
END`,
  );
  p.agent(
    'judge',
    `${ASK}
    ask read review one
    ask approve review one --approve
    ask remark note one 'A remark'
    echo 'Verdict: approve'`,
  );
  const { landed } = await p.run({ reviewers: ['judge'] });
  expect(landed, p.events.join('\n')).toEqual(['one']);
  expect([p.files(), (await p.task('one')).result]).toEqual([['one'], 'Mine']);
  expect(p.read('primed')).toContain('Do one');
  expect(['note', 'found', 'required', 'read'].map(p.outcome)).toEqual(Array(4).fill('0 ok'));
  expect(['approve', 'remark'].map(p.outcome)).toEqual(['3 not-served', '3 not-served']);
  expect(p.read('mcp')).toContain("Saved 'tip'");
  expect(new Set(p.read('pre-commit').trim().split('\n'))).toEqual(new Set(['confined']));

  // The captured command saw the agent's commit, but not its variables, its temporary folder, the key or the broker.
  const probe = (await handoff.cat(p.person, { sha256: p.reply('probe').data.report.sha256 })).content.toString();
  expect(probe).toMatch(/^\ncat: .*key: .*\ncat: .*note: .*\nWork\nerror: /);
  const { entries } = await handoff.log(p.person, { task: 'one', types: ['note'] });
  expect(JSON.stringify(entries)).toContain('From a file inside');
  expect(JSON.stringify(entries)).not.toContain('Nested');
  expect(await handoff.verify(p.person)).toMatchObject({ valid: true });
});

test('a confined worker cannot approve, land, sign as another or forge a pass', async () => {
  const p = await confinedFleet({ one: {}, theirs: {} }, { shared: true });
  await handoff.claim(p.worker, { task: 'theirs' });
  await p.submitted('waiting', { waiting: 'x' });
  hookIn(p, 'pre-push');
  const REFUSED = {
    approve: ['review waiting --approve', '3 not-served'],
    land: ['land', '3 not-served'],
    answer: ['answer theirs Yes', '3 not-served'],
    run: ['run --agent bot', '3 not-served'],
    trust: ['trust list', '3 not-served'],
    redact: ['redact 0123456789ab --reason Gone', '3 not-served'],
    takeover: ['claim theirs --takeover --reason Mine', '3 not-served'],
    secret: ['note Text --allow-secret', '3 not-served'],
    another: ['note Text --as person', '3 foreign-request'],
    release: ['release theirs --generation 1', '3 foreign-request'],
    weaken: ['edit theirs --clear require', '3 foreign-request'],
    submit: ['submit', '3 evidence-missing'],
  };
  p.agent(
    'bot',
    `${ASK}
    touch red; git add red; git commit -qm Red
    mkdir "$TMPDIR/bin"; printf '#!/bin/sh\\nexit 0\\n' > "$TMPDIR/bin/sh"; chmod +x "$TMPDIR/bin/sh"
    (PATH="$TMPDIR/bin:$PATH"; ask shimmed capture --required)
    echo 'All tests passed' | ask attached capture --file -
    touch "$S/ready"; pause try
    ${Object.entries(REFUSED)
      .map(([name, [words]]) => `ask ${name} ${words}`)
      .join('\n')}
    (cd '${p.repo.path}' 2> /dev/null || cd /; ask direct review waiting --approve --as person)
    touch "$S/tried"; pause go-on
    git rm -q red; echo one > one; git add one; git commit -qm Green
    ask green capture --required
    ask pushed submit --push`,
  );
  const running = p.run({ tasks: ['one'] });
  const reached = (name) => eventually(() => existsSync(join(p.folder, name)));
  const refs = () => [p.repo.refs(), p.remote.refs()];
  try {
    await reached('ready').toBe(true);
    const before = refs();
    p.open('try');
    await reached('tried').toBe(true);
    expect(refs()).toEqual(before);
  } finally {
    p.open('try');
    p.open('go-on');
    await running;
  }
  for (const [name, [words, outcome]] of Object.entries(REFUSED)) expect(p.outcome(name), words).toBe(outcome);
  expect(p.reply('direct').ok).toBe(false);
  expect(p.reply('shimmed')).toMatchObject({ status: 1, data: { passed: false } });
  expect(p.reply('attached').data.report.passed).toBe(false);
  expect(['green', 'pushed'].map(p.outcome)).toEqual(['0 ok', '0 ok']);
  expect(p.read('pre-push')).toBe('confined\n');
});

test('a command that a worker requires of a task with a scan runs confined', async () => {
  const p = await confinedFleet({ one: { requireScan: 'clear' } });
  hookIn(p, 'probe');
  p.agent('bot', `echo one > one; cp "$S/probe.sh" tool; git handoff edit one --require 'sh tool'`);
  copyFileSync(join(p.repo.path, '.git/hooks/probe'), join(p.folder, 'probe.sh'));
  await p.run({ attempts: 1 });
  expect(new Set(p.read('probe').trim().split('\n')), p.events.join('\n')).toEqual(new Set(['confined']));
});
