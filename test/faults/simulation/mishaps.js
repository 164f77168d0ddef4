// What goes wrong during one operation, at the moment when it pushes the ledger.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LEDGER } from './places.js';

/** Server hooks that end the `git receive-pack` which runs them, before or after it has moved the ledger. */
const HOOKS = {
  'lost request': ['pre-receive', 'kill $PPID'],
  'lost reply': ['reference-transaction', `if [ "$1" = committed ] && grep -q ${LEDGER}; then kill $PPID; fi`],
};

export const NETWORK_MISHAPS = [...Object.keys(HOOKS), 'lost reply', 'link drops before the push', 'delayed push'];

export function networkMishap(world, name) {
  return atLedgerPush(world, name, async (push, attempt, commit) => {
    const cut = (how) => push(`--receive-pack=git -c core.hooksPath='${hooksFor(world, how)}' receive-pack`);
    const { clone } = attempt.worker;
    if (name in HOOKS) return cut(name);
    if (name === 'delayed push') {
      clone.git('push', '-q', '--no-verify', world.remote.path, `${commit}:refs/in-transit/${attempt.number}`);
      world.inTransit.push({ attempt, old: world.remote.ref(LEDGER) });
      return cut('lost request');
    }
    clone.online = false;
    return push();
  });
}

/** Does what a server does with the oldest delayed push: it counts only if the ledger is where the sender found it. */
export function deliverLate(world) {
  const { remote, inTransit } = world;
  if (inTransit.length === 0) return undefined;
  const { attempt, old, denied } = inTransit.shift();
  const ref = `refs/in-transit/${attempt.number}`;
  const isForward = !old || remote.tryGit('merge-base', '--is-ancestor', old, ref).status === 0;
  if (!isForward || remote.tryGit('update-ref', LEDGER, ref, old ?? '').status !== 0)
    return `#${attempt.number}, too late`;
  assert(!denied, `unknown is unknown: #${attempt.number} arrived after it was said not to have happened`);
  world.tally.count('faults', 'delayed push takes effect');
  return `#${attempt.number}, in time`;
}

/** Another clone acts between this operation's fetch and its push. */
export function race(world, rival) {
  return atLedgerPush(world, 'race', async (push) => {
    await rival();
    return push();
  });
}

/** While this operation fetches, `follow` starts another in the same clone, so that one push carries both. */
export function group(world, follow) {
  return (context, attempt) => {
    const { git, commonDir } = context.repository;
    const folder = join(commonDir, 'handoff', 'group');
    const run = async (args, options) => {
      if (args.includes('fetch') && !attempt.follower) {
        attempt.follower = follow(attempt);
        const isWaiting = () => existsSync(folder) && readdirSync(folder).some((name) => name.endsWith('.waits'));
        const ended = attempt.follower.then(() => true);
        while (!isWaiting() && !(await Promise.race([ended, sleep(2)])));
        if (isWaiting()) world.tally.count('faults', 'group commit');
      }
      return git.run(args, options);
    };
    return withRun(context, run);
  };
}

function withRun(context, run) {
  const git = Object.create(context.repository.git, { run: { value: run } });
  return { ...context, repository: { ...context.repository, git } };
}

/** Gives `instead` the operation's first push of the ledger. git is still the real one, and so is all that it says. */
function atLedgerPush(world, name, instead) {
  return (context, attempt) => {
    const { git } = context.repository;
    let struck = false;
    const run = (args, options) => {
      const refspec = args.includes('push') && args.find((arg) => arg.endsWith(`:${LEDGER}`));
      if (struck || !refspec) return git.run(args, options);
      struck = true;
      attempt[name === 'race' ? 'raced' : 'mishap'] = true;
      world.tell(`  ${name}, during #${attempt.number}`);
      world.tally.count('faults', name);
      const push = (...flags) => git.run(args.toSpliced(args.indexOf('push') + 1, 0, ...flags), options);
      return instead(push, attempt, refspec.split(':')[0]);
    };
    return withRun(context, run);
  };
}

function hooksFor({ root }, name) {
  const [hook, script] = HOOKS[name];
  const folder = join(root, `hooks-${hook}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, hook), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return folder;
}
