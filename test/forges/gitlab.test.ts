// What the client makes of each value that GitLab's API can give.
import { expect, test } from 'vitest';
import { forgeOf, hostedClone } from '../support/forges/contract.js';
import { mockGitLab } from '../support/forges/gitlab.js';

const STATUS = { name: 'ours', state: 'passed', summary: 'Fine' };

async function scene() {
  const { host, clone, push } = await hostedClone(mockGitLab);
  const head = push('cart', 'cart.js', 'one\n');
  const forge = await forgeOf(clone);
  await forge.openPullRequest({ branch: 'cart', base: 'main', title: 'Add the cart', body: '' });
  const waitsFor = async () => (await forge.look([1])).get(1).waitsFor;
  return { host, forge, head, waitsFor, pull: host.state.pull(1) };
}

test('each detailed merge status has its obstacle', async () => {
  const { pull, waitsFor } = await scene();
  const statuses = {
    checking: ['approvals_syncing', 'checking', 'preparing', 'unchecked'],
    'ci-running': ['ci_must_pass', 'ci_still_running', 'security_policy_pipeline_check'],
    conflict: ['conflict'],
    threads: ['discussions_not_resolved'],
    draft: ['draft_status'],
    behind: ['need_rebase'],
    approval: ['not_approved'],
    'changes-requested': ['requested_changes'],
    rules: [
      'commits_status',
      'jira_association_missing',
      'locked_lfs_files',
      'locked_paths',
      'merge_request_blocked',
      'merge_time',
      'security_policy_violations',
      'status_checks_must_pass',
      'title_regex',
    ],
  };
  expect(await waitsFor()).toEqual([]);
  for (const [obstacle, names] of Object.entries(statuses)) {
    for (const name of names) {
      pull.mergeStatus = name;
      expect(await waitsFor(), name).toEqual([obstacle]);
    }
  }
});

test('a missing approval is named before CI, and does not hide it', async () => {
  const { host, head, waitsFor } = await scene();
  await host.protect('main', { approvals: 1, checks: ['ci'] });
  await host.setCi(head, 'pending');
  expect(await waitsFor()).toEqual(['approval', 'ci-running']);
  await host.review(1, 'approved');
  expect(await waitsFor()).toEqual(['ci-running']);
  await host.setCi(head, 'failed');
  expect(await waitsFor()).toEqual(['ci-failed']);
});

test('each status of a job has its state, and one that may fail has passed', async () => {
  const { host, forge, head } = await scene();
  const statuses = {
    passed: ['success', 'skipped'],
    failed: ['failed', 'canceled'],
    pending: [
      'created',
      'waiting_for_resource',
      'preparing',
      'waiting_for_callback',
      'pending',
      'running',
      'canceling',
      'manual',
      'scheduled',
    ],
  };
  const expected = Object.entries(statuses).flatMap(([state, names]) => names.map((name) => ({ name, state })));
  for (const { name } of expected) host.state.addStatus({ commit: head, name, state: name });
  host.state.addStatus({ commit: head, name: 'optional', state: 'manual', mayFail: true });
  const checks = await forge.checks(head);
  expect(checks).toMatchObject([...expected, { name: 'optional', state: 'passed' }]);
  expect(checks.filter(({ isManual }) => isManual).map(({ name }) => name)).toEqual(['manual']);
});

test('a status leaves the choice of a pipeline to GitLab, and may be repeated if another is being written', async () => {
  const { host, forge, head } = await scene();
  await host.setCi(head, 'passed');
  host.fail(/^POST .*statuses/, { status: 409 });
  await expect(forge.postStatus(head, STATUS)).rejects.toMatchObject({ code: 'forge-unreachable' });
  host.fail(/^POST .*statuses/, { status: 400, body: { message: { name: ['is too long'] } } });
  await expect(forge.postStatus(head, STATUS)).rejects.toMatchObject({
    code: 'forge-refused',
    message: expect.stringContaining('name is too long'),
  });
  await forge.postStatus(head, STATUS);
  expect(host.requests.at(-1).body).toEqual({ name: 'ours', state: 'success', description: 'Fine' });
});

test('a fine-grained token lacks no scope, and pushing takes the role of a developer', async () => {
  const { host, forge } = await scene();
  host.scopes = 'granular';
  for (const level of [5, 10, 15, 20, 30, 40, 50]) {
    host.fail(/members/, { status: 200, body: { access_level: level } });
    expect((await forge.access()).lacks, level).toEqual(level < 30 ? ['write access to the repository'] : []);
  }
});

test('a verdict is read although a version has no head', async () => {
  const { host, forge, head, pull } = await scene();
  pull.versions.push({ head: null, time: new Date(0).toISOString() });
  await host.review(1, 'changes-requested');
  expect((await forge.feedback(1)).reviews).toMatchObject([{ verdict: 'changes-requested', commit: head }]);
});

test('a merge that GitLab declines is refused, and a 401 is a lacking right', async () => {
  const { host, forge, head } = await scene();
  for (const status of [400, 405, 409, 422]) {
    host.fail(/^PUT .*merge$/, { status, body: { message: 'Not now' } });
    expect(await forge.merge(1, head)).toEqual({ outcome: 'refused', reason: 'Not now' });
  }
  host.fail(/^PUT .*merge$/, { status: 401 });
  await expect(forge.merge(1, head)).rejects.toMatchObject({ code: 'forge-forbidden' });
});
