import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { acpAgent } from '../support/acp.js';
import { fleet } from '../support/agents.js';
import { noise } from '../support/privacy.js';
import { Place } from '../support/sandbox.js';

test('an ACP agent gets copies of its login files and its own variables, and a check gets neither', async () => {
  const look = 'cat ~/.bot/auth.json ~/.bot-token ~/.other/auth.json; echo "[$BOT_API_KEY] [$OTHER_API_KEY]"';
  const p = await fleet({ one: {} }, { settings: ['require = sh look.sh'], files: { 'look.sh': `${look}\n` } });
  const user = new Place(p.repo.box, p.repo.env.HOME, p.repo.env);
  const [login, token, key, other] = ['login', 'token', 'key', 'other'].map((seed) => noise(30, seed));
  const file = user.write('.bot/auth.json', `{"accessToken":"${login}"}\n`);
  user.write('.bot-token', `${token}\n`);
  user.write('.other/auth.json', other);
  p.repo.git('config', 'handoff.sandbox', 'on');
  p.repo.git('config', 'handoff.sandboxWrite', p.folder);
  p.repo.git('config', 'handoff.runner.bot.loginFiles', '~/.bot, ~/.bot-token');
  p.repo.git('config', 'handoff.runner.bot.passEnv', 'BOT_API_KEY');
  const steps = [`(${look}) | tee '${p.folder}/seen'`, 'echo spoilt > ~/.bot/auth.json; cat ~/.bot/auth.json > one'];
  acpAgent(p, 'bot', { turns: [[...steps.map((shell) => ({ shell })), { say: 'Done.' }]] });
  const clone = p.repo.withEnv({ BOT_API_KEY: key, OTHER_API_KEY: other });

  expect((await p.run({}, { clone })).landed, p.events.join('\n')).toEqual(['one']);
  expect(p.read('seen')).toBe(`{"accessToken":"${login}"}\n${token}\n[${key}] []\n`);
  expect([p.repo.git('show', 'main:one'), readFileSync(file, 'utf8')]).toEqual([
    'spoilt',
    expect.stringContaining(login),
  ]);
  const { text, logs } = await handoff.tail(p.person, { task: 'one', lines: 0 });
  expect(text).not.toMatch(new RegExp([login, token, key, other].join('|')));
  expect(logs[0].text).toContain('[$BOT_API_KEY] []');
  expect(logs[1].text).toMatch(/^(cat: .*\n){3}\[\] \[\]$/);

  for (const path of ['~/', '/etc', '~/.missing', join(p.person.keyPath, '..')]) {
    p.repo.git('config', 'handoff.runner.bot.loginFiles', path);
    await expect(p.run()).rejects.toMatchObject({ code: 'invalid-config' });
  }
});
