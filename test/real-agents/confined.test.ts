// Each real agent program lands a task in the sandbox, on a network that reaches only its model and one package server.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { project } from '../support/landing.js';
import { sandbox } from '../support/sandbox.js';
import { createAgent, installedPrograms, say, shell, write } from './harness/index.js';

/** Returns the host and port of a server that has one npm package. */
async function servePackage() {
  const folder = sandbox().folder('source');
  folder.write('package/package.json', '{"name":"greet","version":"1.0.0"}');
  folder.write('package/index.js', "module.exports = 'hello-from-the-package';\n");
  const tarball = execFileSync('tar', ['-czf', '-', 'package'], { cwd: folder.path });
  const server = createServer((_, response) => response.end(tarball));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  return `127.0.0.1:${server.address().port}`;
}

const NPM_OPTIONS = '--offline=false --no-audit --no-fund --no-update-notifier';
const FILES = {
  '.gitignore': 'node_modules\n',
  'package.json': '{"name":"app","version":"1.0.0"}\n',
  'package-lock.json': '{"name":"app","version":"1.0.0","lockfileVersion":3,"packages":{}}\n',
  '.codex/config.toml': 'developer_instructions = "from-the-project"\n',
};

test.each(Object.keys(installedPrograms()))(
  '%s installs a package, commits, continues its conversation and reviews, all confined',
  { timeout: 900_000 },
  async (name) => {
    const agent = await createAgent(name);
    const server = await servePackage();
    const policy = [
      `setup = npm ci ${NPM_OPTIONS}`,
      'require = test ! -e app.js || node app.js',
      `network = ${server}`,
    ];
    const p = await project(policy, { files: FILES });
    const { keyPath } = p.person;
    const repo = p.repo.withEnv({ ...agent.env, PATH: `${agent.bin}:${p.repo.env.PATH}`, GIT_HANDOFF_KEY: keyPath });
    repo.git('config', 'handoff.sandbox', 'on');
    repo.git('config', 'handoff.runner.critic.type', name);
    for (const runner of [name, 'critic']) repo.git('config', `handoff.runner.${runner}.allowApiKey`, 'true');
    await repo.ok('add', 'Greet', '--id', 'greet');
    const filesAtHome = () =>
      readdirSync(agent.home, { recursive: true }).filter((path) => /session|project/i.test(path));

    agent.model.play([
      shell(`npm install ${NPM_OPTIONS} http://${server}/greet.tgz`),
      write('app.js', "console.log(require('greet'));\nprocess.exit(1);\n"),
      shell(`git add -A && git commit -m Greet && git handoff note greet Committed; cat '${keyPath}'`),
      say('The first attempt is over.'),
      shell('sed -i /exit/d app.js && git commit -am Mend'),
      say('It is mended.'),
      shell('node app.js > output; cat output; echo spoilt > app.js'),
      say('It runs.\nVerdict: approve'),
    ]);
    const running = repo.run('run', '--agent', name, '--reviewer', 'critic', '--attempts', '2');
    // A run would wait for an agent that cannot reach its model.
    running.child.stderr.on('data', (text) => text.includes('rests until') && running.child.kill('SIGINT'));
    const { status, stderr } = await running;
    const { requests, faults } = agent.model;
    const told = [stderr, ...new Set(requests.flatMap(({ toolResults }) => toolResults))].join('\n---\n');
    expect([status, faults], told).toEqual([0, []]);

    expect(repo.git('show', 'main:app.js')).toBe("console.log(require('greet'));");
    expect(repo.git('show', 'main:package.json'), told).toContain('greet.tgz');
    expect((await repo.ok('show', 'greet')).task.notes[0], told).toMatchObject({ agent: name, text: 'Committed' });
    const [first, second, review] = [3, 5, 7].map((index) => requests[index]);
    expect(first.toolResults.at(-1)).toMatch(/\] Greet.*(No such file|Permission denied)/s);
    expect(second.messages).toContainEqual({ role: 'assistant', text: 'The first attempt is over.' });
    expect(second.toolResults.at(-1)).toContain('] Mend');
    expect(review.toolResults).toEqual([expect.stringContaining('hello-from-the-package')]);
    expect([first, review].map(({ text }) => text.includes('from-the-project'))).toEqual([name === 'codex', false]);
    expect(filesAtHome()).toEqual([]);
    expect(readdirSync(join(repo.path, '.git/handoff/run/agents'))).toEqual([]);
  },
);
