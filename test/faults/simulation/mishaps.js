// What goes wrong during one operation, at the moment when it pushes the ledger.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LEDGER } from './places.js';

/** Server hooks that end the `git receive-pack` which runs them, before or after it has moved the ledger. */
const HOOKS = {
  'lost request': ['pre-receive', 'kill $PPID'],
  'lost reply': ['reference-transaction', `if [ "$1" = committed ] && grep -q ${LEDGER}; then kill $PPID; fi`],
};

export const NETWORK_MISHAPS = [...Object.keys(HOOKS), 'lost reply', 'link drops before the push'];

export function networkMishap(world, name) {
  return atLedgerPush(world, name, async (push, { worker: { clone } }) => {
    if (name in HOOKS) return push(`--receive-pack=git -c core.hooksPath='${hooksFor(world, name)}' receive-pack`);
    clone.online = false;
    return push();
  });
}

/** Another clone acts between this operation's fetch and its push. */
export function race(world, rival) {
  return atLedgerPush(world, 'race', async (push) => {
    await rival();
    return push();
  });
}

/** Gives `instead` the operation's first push of the ledger. git is still the real one, and so is all that it says. */
function atLedgerPush(world, name, instead) {
  return (context, attempt) => {
    const { git } = context.repository;
    let struck = false;
    const run = (args, options) => {
      if (struck || !args.includes('push') || !args.some((arg) => arg.endsWith(`:${LEDGER}`)))
        return git.run(args, options);
      struck = true;
      attempt[name === 'race' ? 'raced' : 'mishap'] = true;
      world.tell(`  ${name}, during #${attempt.number}`);
      world.tally.count('faults', name);
      return instead((...flags) => git.run(args.toSpliced(args.indexOf('push') + 1, 0, ...flags), options), attempt);
    };
    return { ...context, repository: { ...context.repository, git: Object.create(git, { run: { value: run } }) } };
  };
}

function hooksFor({ root }, name) {
  const [hook, script] = HOOKS[name];
  const folder = join(root, `hooks-${hook}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, hook), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return folder;
}
