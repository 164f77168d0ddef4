// A project with a policy, and the steps that bring a task into review.
import * as handoff from '../../lib/index.js';
import { store } from './sandbox.js';

/** A local store whose main branch has these lines as its policy. */
export async function underPolicy(...settings) {
  const repo = await store();
  repo.write('.handoffconfig', `[handoff]\n${settings.map((line) => `\t${line}\n`).join('')}`);
  repo.commit('Add a policy');
  return repo;
}

/** A new task, which claude holds on a branch of the same name that commits `files`. */
export async function committedTask(repo, id, files, fields = {}) {
  const tree = repo.worktree(id);
  const worker = await tree.connect('claude');
  await handoff.add(worker, { title: `Work on ${id}`, id, claim: true, ...fields });
  for (const [path, content] of Object.entries(files)) tree.write(path, content);
  return { tree, worker, commit: tree.commit() };
}

export async function submittedTask(repo, id, files, fields) {
  const task = await committedTask(repo, id, files, fields);
  await handoff.captureRequired(task.worker);
  await handoff.submit(task.worker, { result: `Did ${id}` });
  return task;
}
