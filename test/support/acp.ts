import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT } from './sandbox.js';

/** Makes `name` a scripted agent of a `fleet`, and gives a function that lists the messages which it has got. */
export function acpAgent(p, name, script) {
  const folder = join(p.folder, name);
  const program = join(folder, 'agent.mjs');
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  copyFileSync(join(PROJECT, 'test/support/acp-agent.js'), program);
  writeFileSync(join(folder, 'script.json'), JSON.stringify(script));
  writeFileSync(join(folder, 'heard'), '');
  p.repo.git('config', `handoff.runner.${name}.type`, 'acp');
  p.repo.git('config', `handoff.runner.${name}.command`, `'${process.execPath}' '${program}' '${folder}'`);
  return (method) =>
    readFileSync(join(folder, 'heard'), 'utf8')
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line))
      .filter((message) => message.method === method)
      .map(({ params }) => params);
}
