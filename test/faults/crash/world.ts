// Everything that a command can touch, in one folder that can be put back as it was.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { Sandbox } from '../../support/sandbox.js';

export const AGENT = 'claude';
export const BYSTANDER = 'bystander';

export class World {
  constructor() {
    this.root = realpathSync(mkdtempSync(join(existsSync('/dev/shm') ? '/dev/shm' : tmpdir(), 'handoff-crash-')));
    afterAll(() => rmSync(this.root, { recursive: true, force: true, maxRetries: 3 }));
    this.box = new Sandbox(join(this.root, 'live'));
    this.trace = join(this.root, 'trace');
    this.scratch = join(this.root, 'scratch');
    mkdirSync(this.scratch);
  }

  /** Sets the scene, and keeps it for `reset`. The command will run in `repo`. */
  async arrange(scenario) {
    const base = scenario.shared ? 'shared' : 'local';
    if (existsSync(join(this.root, base))) this.copy(base, 'live');
    else await this.found(base);
    this.repo = this.box.folder('repo').withEnv({ TMPDIR: this.scratch, GIT_HANDOFF_AGENT: AGENT });
    this.remote = scenario.shared ? this.box.folder('remote.git', 'server') : undefined;
    this.values = (await scenario.arrange?.({ ...this, context: await this.connect() })) ?? {};
    this.copy('live', 'arranged');
    // A commit made in the same second as one of the scene's can be that very commit, which spares the command a step.
    await sleep(1000 - (Date.now() % 1000));
  }

  reset() {
    this.copy('arranged', 'live');
  }

  connect() {
    return this.repo.connect(AGENT);
  }

  /** A store with the task 'held', which the agent has claimed, and one that no scenario touches. */
  async found(base) {
    rmSync(this.box.path, { recursive: true, force: true });
    const repo = this.box.repo();
    if (base === 'shared') {
      repo.git('remote', 'add', 'origin', this.box.bare().path);
      repo.git('push', '-q', '-u', 'origin', 'main');
    }
    execFileSync('find', [this.box.path, '-name', '*.sample', '-delete']);
    const context = await repo.connect(AGENT);
    await handoff.init(context, base === 'shared' ? { remote: 'origin' } : {});
    await handoff.add(context, { title: 'Stand by', id: BYSTANDER });
    await handoff.add(context, { title: 'Fix the login', id: 'held', claim: true });
    this.copy('live', base);
  }

  copy(from, to) {
    // Without the record of its place, a copy passes for the clone itself, and so keeps its claims.
    const script = 'rm -rf "$2" scratch/* && cp -a "$1" "$2" && find "$2" -name clone-place -delete';
    execFileSync('sh', ['-c', script, 'sh', from, to], { cwd: this.root });
  }
}
