// A project with a merge queue: a person in the main worktree, and a worker in another.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import * as handoff from '../../lib/index.js';
import { sharedStore, store } from './sandbox.js';

/** Fails on a tree that has `red`, or both `fuel` and `spark`; and once, wherever it runs, after `failOnce`. */
const CHECK = `if test -e red; then echo 'it is red'; exit 1; fi
if test -e fuel && test -e spark; then echo 'it caught fire'; exit 1; fi
if test -e ~/fail-once; then rm ~/fail-once; echo 'bad luck'; exit 1; fi
`;
export const REQUIRE = 'require = sh check.sh';

export function policyOf(...settings) {
  return `[handoff]\n${settings.map((setting) => `\t${setting}\n`).join('')}`;
}

/** With no `settings` there is no policy. A `shared` one has a remote, and a second machine, `b`. */
export async function project(settings = [], { shared = false, files = {} } = {}) {
  const { a, b, remote } = shared ? await sharedStore() : { a: await store() };
  return Project.in(a, settings, { b, remote, shared, files });
}

export class Project {
  static async in(repo, settings, { files = {}, ...rest }) {
    const self = Object.assign(new Project(), { repo, ...rest });
    const policy = settings.length > 0 && { '.handoffconfig': policyOf(...settings) };
    self.commitToMain({ 'check.sh': CHECK, ...policy, ...files });
    self.desk = repo.worktree('desk');
    [self.person, self.worker] = await Promise.all([repo.connect('person'), self.desk.connect('claude')]);
    return self;
  }

  /** Where the branch that counts is. */
  get home() {
    return this.remote ?? this.repo;
  }

  /** As a person would, with plain git. */
  commitToMain(files, message = 'By hand') {
    const commit = commitFiles(this.repo, files, message);
    if (this.shared) this.repo.git('push', '-q', '--no-verify', 'origin', 'main');
    return commit;
  }

  squashByHand(branch) {
    this.repo.git('merge', '-q', '--squash', branch);
    return this.commitToMain({}, 'Squashed by hand');
  }

  /** Claims a new task, and commits its files on a branch of the same name. */
  async start(id, files, { from = 'main', ...fields } = {}) {
    this.desk.git('switch', '-q', '--no-track', '-c', id, from);
    await handoff.add(this.worker, { title: `Do ${id}`, id, claim: true, ...fields });
    return files && commitFiles(this.desk, files, `Do ${id}`);
  }

  async submit(task, request = {}) {
    await handoff.captureRequired(this.worker, { task });
    return handoff.submit(this.worker, { task, ...request });
  }

  /** Returns the submitted commit. */
  async submitted(id, files, fields) {
    const commit = await this.start(id, files, fields);
    await this.submit(id);
    return commit;
  }

  /** Another round of a task that is free again, on its own branch. */
  async resubmit(task, files) {
    this.desk.git('switch', '-q', task);
    await handoff.claim(this.worker, { task });
    const commit = commitFiles(this.desk, files, `More on ${task}`);
    await this.submit(task);
    return commit;
  }

  /** Lands as the person. `meanwhile` is called once, just before the first check. */
  land({ meanwhile, signal, as = this.person, ...request } = {}) {
    const pending = meanwhile ? [meanwhile] : [];
    return handoff.land(as, request, { signal, onProgress: () => pending.pop()?.() });
  }

  /** The error of a `land` that must throw this code, and leave the target where it is. */
  async landFails(code, request) {
    const before = this.tip();
    const error = await this.land(request).catch((thrown) => thrown);
    expect(error.code, error.stack ?? JSON.stringify(error)).toBe(code);
    expect(this.tip()).toBe(before);
    return error;
  }

  failOnce() {
    writeFileSync(join(this.repo.env.HOME, 'fail-once'), '');
  }

  tip() {
    return this.home.git('rev-parse', 'main');
  }

  /** The target's files, but for those that every project has. */
  files() {
    const names = this.home.git('ls-tree', '-r', '--name-only', 'main').split('\n');
    return names.filter((name) => !['README.md', 'check.sh', '.handoffconfig'].includes(name));
  }

  /** The subjects of the target's commits since `commit`, oldest first. */
  since(commit) {
    return this.home.git('log', '--reverse', '--format=%s', `${commit}..main`).split('\n').filter(Boolean);
  }

  async task(task) {
    return (await handoff.show(this.person, { task })).task;
  }

  async stages(...names) {
    return Promise.all(names.map(async (name) => (await this.task(name)).stage));
  }
}

/** A file whose content is null is deleted. */
export function commitFiles(place, files, message) {
  for (const [name, content] of Object.entries(files)) {
    if (content === null) rmSync(join(place.path, name), { force: true });
    else place.write(name, content);
  }
  return place.commit(message);
}

/** A reply of `land`, by name alone. */
export function outcomeOf({ landed, returned }) {
  return [...landed.map(({ task }) => task), ...returned.map(({ task, why }) => `${task}: ${why}`)];
}
