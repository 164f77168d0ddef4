// Real agents land a task through the Agent Client Protocol, in the sandbox, on a network that reaches only their model.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../support/landing.js';
import { createAgent, installedPrograms, mcp, say, shell, write } from './harness/index.js';

const COMMANDS = { gemini: 'gemini --acp', opencode: 'opencode acp', copilot: 'copilot --acp' };
/** In this mode OpenCode asks the model for a session's title, unless its settings switch that off. */
const WITHOUT_TITLES = { OPENCODE_CONFIG_CONTENT: JSON.stringify({ agent: { title: { disable: true } } }) };

test.each(Object.keys(COMMANDS).filter((name) => installedPrograms()[name]))(
  '%s works, uses our tools, continues its session and reviews',
  { timeout: 900_000 },
  async (name) => {
    const agent = await createAgent(name);
    const p = await project(['require = test ! -e app.js || node app.js', 'network = example.invalid']);
    const env = { ...agent.env, ...WITHOUT_TITLES, PATH: `${agent.bin}:${p.repo.env.PATH}` };
    const repo = p.repo.withEnv({ ...env, GIT_HANDOFF_KEY: p.person.keyPath });
    repo.git('config', 'handoff.sandbox', 'on');
    const settings = { type: 'acp', command: COMMANDS[name], like: name, allowApiKey: 'true' };
    for (const runner of ['bot', 'critic'])
      for (const [key, value] of Object.entries(settings)) repo.git('config', `handoff.runner.${runner}.${key}`, value);
    await repo.ok('add', 'Greet', '--id', 'greet');

    agent.model.play([
      write('app.js', "console.log('hello');\nprocess.exit(1);\n"),
      mcp('handoff', 'show', { task: 'greet' }),
      say('The first attempt is over.'),
      shell('sed -i /exit/d app.js && node app.js'),
      say('It is mended.'),
      shell('node app.js; echo spoilt > app.js'),
      say('It runs.\nVerdict: approve'),
    ]);
    const running = repo.run('run', '--agent', 'bot', '--reviewer', 'critic', '--attempts', '2');
    running.child.stderr.on('data', (text) => text.includes('rests until') && running.child.kill('SIGINT'));
    const { status, stderr } = await running;
    const { requests, faults } = agent.model;
    const { text, logs } = await repo.ok('tail', 'greet', '--all');
    const told = `${stderr}\n${text}`;
    if (process.env.HANDOFF_TEST_RECORD) console.log(told);
    expect([status, faults], told).toEqual([0, []]);

    expect(repo.git('show', 'main:app.js')).toBe("console.log('hello');");
    const { task } = await repo.ok('show', 'greet');
    expect(task, told).toMatchObject({ result: 'The first attempt is over.\n\nIt is mended.' });
    // Copilot CLI does not offer the MCP server that its client names.
    expect(requests[2].toolResults.at(-1), told).toContain(name === 'copilot' ? 'does not exist' : 'Greet');
    expect(requests[3].messages, told).toContainEqual({ role: 'assistant', text: 'The first attempt is over.' });
    const [, second, review] = logs.filter((log) => log.agent).map((log) => log.text);
    expect(second).toMatch(/^→ shell: sed -i .*\nIt is mended\.$/s);
    expect(review).toMatch(/^→ shell: node app\.js.*Verdict: approve$/s);
    expect(readdirSync(agent.home, { recursive: true }).filter((path) => /session|project/i.test(path))).toEqual([]);
  },
);
