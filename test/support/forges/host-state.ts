// What the mocks of GitHub and GitLab share: pull requests over a real bare repository, and the driver that plays CI and people.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** `tester` owns the token. */
export const ACCOUNTS = {
  tester: { id: 1, canWrite: true },
  reviewer: { id: 2, canWrite: true },
  stranger: { id: 3, canWrite: false },
};

export class HostState {
  pulls = [];
  statuses = [];
  /** By branch: `{approvals, checks, queue}`. */
  rules = new Map();
  methods = ['squash', 'merge', 'rebase'];
  lastId = 100;
  conflicts = new Map();
  tips = new Map();

  /** `pullRefs` is the folder of refs in which the host keeps each pull request's head. */
  constructor(path, pullRefs) {
    this.path = path;
    this.pullRefs = pullRefs;
    const who = { NAME: 'Host', EMAIL: 'host@example.com' };
    this.env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
    for (const role of ['AUTHOR', 'COMMITTER'])
      for (const [field, value] of Object.entries(who)) this.env[`GIT_${role}_${field}`] = value;
  }

  git(...args) {
    return execFileSync('git', ['-C', this.path, ...args], { env: this.env, stdio: 'pipe' })
      .toString()
      .trim();
  }

  /** A new id, and a time that is later than every one before. */
  stamp() {
    const id = ++this.lastId;
    return { id, time: new Date(Date.UTC(2026, 0, 1, 0, 0, id)).toISOString() };
  }

  /** Takes in what was pushed. As at a real host, a pull request closes when its branch is deleted. */
  refresh() {
    const listing = this.git('for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', 'refs/heads');
    this.tips = new Map(listing.split('\n').map((line) => line.split(' ')));
    for (const pull of this.pulls.filter(({ state }) => state === 'open')) {
      const tip = this.tips.get(pull.branch);
      if (!tip || !this.tips.has(pull.base)) this.update(pull, { state: 'closed' });
      else if (tip !== pull.head) this.moveHead(pull, tip);
    }
  }

  moveHead(pull, head) {
    this.update(pull, { head });
    pull.versions.unshift({ head, time: pull.updatedAt });
    this.git('update-ref', `${this.pullRefs}/${pull.number}/head`, head);
  }

  update(pull, changes = {}) {
    for (const [field, value] of Object.entries(changes)) if (value !== undefined) pull[field] = value;
    pull.updatedAt = this.stamp().time;
  }

  pull(number) {
    return this.pulls[number - 1];
  }

  /** Gives the reason instead, if it cannot be opened. */
  open({ branch, base, title, body = '' }) {
    if (!this.tips.has(branch) || !this.tips.has(base)) return 'no-branch';
    if (this.pulls.some((pull) => pull.state === 'open' && pull.branch === branch && pull.base === base))
      return 'exists';
    const pull = { number: this.pulls.length + 1, branch, base, title, body, state: 'open', mergeCommit: null };
    this.pulls.push(Object.assign(pull, { versions: [], reviews: [], threads: [], comments: [] }));
    this.moveHead(pull, this.tips.get(branch));
    return pull;
  }

  post(pull, list, login, body, more = {}) {
    list.push({ ...this.stamp(), login, body, commit: pull.head, ...more });
    this.update(pull);
    return list.at(-1);
  }

  addStatus(status) {
    this.statuses.push({ ...this.stamp(), summary: '', ...status });
    return this.statuses.at(-1);
  }

  statusesOf(commit) {
    const all = this.statuses.filter((status) => status.commit === commit);
    return [...new Map(all.map((status) => [status.name, status])).values()];
  }

  /** The tree of a merge, or null if it conflicts. */
  mergedTree(pull) {
    const key = `${this.tips.get(pull.base)} ${pull.head}`;
    if (!this.conflicts.has(key)) {
      const args = ['-C', this.path, 'merge-tree', '--write-tree', ...key.split(' ')];
      const { status, stdout } = spawnSync('git', args, { env: this.env, encoding: 'utf8' });
      this.conflicts.set(key, status === 0 ? stdout.trim() : null);
    }
    return this.conflicts.get(key);
  }

  verdicts(pull) {
    const given = pull.reviews.filter(({ verdict }) => verdict !== 'commented');
    return [...new Map(given.map((review) => [review.login, review])).values()];
  }

  /** What the branch's rules make of an open pull request. */
  judge(pull) {
    const { approvals = 0, checks = [] } = this.rules.get(pull.base) ?? {};
    const verdicts = this.verdicts(pull).flatMap(({ login, verdict }) => (ACCOUNTS[login].canWrite ? verdict : []));
    const passed = this.statusesOf(pull.head).flatMap(({ name, state }) => (state === 'passed' ? name : []));
    return {
      conflict: pull.state === 'open' && this.mergedTree(pull) === null,
      changesRequested: verdicts.includes('changes-requested'),
      lacksApproval: verdicts.filter((verdict) => verdict === 'approved').length < approvals,
      lacksChecks: checks.some((name) => !passed.includes(name)),
    };
  }

  /** A rebase makes one commit here, like a squash. */
  merge(pull, method, message = `${pull.title} (#${pull.number})`) {
    const base = this.tips.get(pull.base);
    const parents = (method === 'merge' ? [base, pull.head] : [base]).flatMap((parent) => ['-p', parent]);
    const commit = this.git('commit-tree', this.mergedTree(pull), ...parents, '-m', message);
    this.git('update-ref', `refs/heads/${pull.base}`, commit, base);
    this.update(pull, { state: 'merged', mergeCommit: commit, method, isQueued: false });
    return commit;
  }

  /** gitea.ts has the same driver for a real host. */
  driver() {
    const fresh = (number) => {
      this.refresh();
      return this.pull(number);
    };
    return {
      protect: async (branch, rules = {}) => {
        this.rules.set(branch, rules);
        const refs = [...this.rules.keys()].map((name) => `refs/heads/${name}`).join('|');
        const refusal = 'echo "GH006: Protected branch update failed for $ref." >&2; exit 1';
        mkdirSync(join(this.path, 'hooks'), { recursive: true });
        const script = `#!/bin/sh\nwhile read old new ref; do case $ref in ${refs}) ${refusal};; esac; done\n`;
        writeFileSync(join(this.path, 'hooks', 'pre-receive'), script, { mode: 0o755 });
      },
      setCi: async (commit, state, { name = 'ci', log = '' } = {}) => void this.addStatus({ commit, name, state, log }),
      review: async (number, verdict, { body = '', comments = [], as = 'reviewer' } = {}) => {
        const pull = fresh(number);
        const drafts = [];
        for (const { path, line, body: text } of comments) {
          pull.threads.push({ id: this.stamp().id, path, line, isResolved: false, posts: [] });
          drafts.push(this.post(pull, pull.threads.at(-1).posts, as, text));
        }
        const { id } = this.post(pull, pull.reviews, as, body, { verdict });
        for (const draft of drafts) draft.review = id;
      },
      comment: async (number, text, { as = 'reviewer' } = {}) =>
        void this.post(fresh(number), this.pull(number).comments, as, text),
      resolveThreads: async (number) => {
        for (const thread of this.pull(number).threads) thread.isResolved = true;
      },
      merge: async (number, method = 'squash') => this.merge(fresh(number), method),
      close: async (number) => this.update(fresh(number), { state: 'closed' }),
      pullRequests: async () => {
        this.refresh();
        return this.pulls.map(({ number, state, branch, base, head, title, body, mergeCommit }) => ({
          number,
          state,
          branch,
          base,
          head,
          title,
          body,
          mergeCommit,
        }));
      },
      /** Those in threads too. */
      comments: async (number) => {
        const { comments, threads } = this.pull(number);
        return [...comments, ...threads.flatMap(({ posts }) => posts)].map(({ login, body }) => ({ login, body }));
      },
    };
  }
}
