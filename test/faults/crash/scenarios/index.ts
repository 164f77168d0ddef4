// A scenario is a command line, `run`, in a store that `arrange` has prepared. Its other fields are optional:
//   core                   each of its steps is always swept, and its cache, lock files and drafts count as part of a state
//   input                  gives its standard input
//   talk                   deals with it while it runs, and says whether it reported success, where exit 0 does not
//   observe                gives more parts of the world to compare
//   outcome                the part that `reconcile` speaks of, where that is not the ledger
//   inSteps                the parts that may be found half-way, until the command is repeated
//   goesOnAfterLedger      it has work left once the ledger is written
//   refusesRepeat          the error that a repeat may give, for a command that takes no operation id
//   badNews                the exit statuses of a reply that is no error, but says that something is amiss
//   leavesNoReceipt        it records no operation for `reconcile` to find
//   mayStayUnknown         it starts an agent, which is never started twice
//   mayAwaitSync           it is kept in the clone if the home remote fails, so it is judged after a sync
//   changesNothingVisible  it writes only caches and private notes
import { AGENTS } from './agents.js';
import { RELAYS } from './relays.js';
import { LOCAL_STORE, SHARED_STORE } from './store.js';
import { LOCAL_VERBS, OWNERSHIP_VERBS } from './verbs.js';

const titled = (shared) => (scenario) => ({
  ...scenario,
  shared,
  title: `${scenario.run} (${shared ? 'shared' : 'local'})`,
});

export const LOCAL = [...LOCAL_VERBS, ...OWNERSHIP_VERBS, ...LOCAL_STORE, ...AGENTS, ...RELAYS].map(titled(false));
export const SHARED = [...OWNERSHIP_VERBS, ...SHARED_STORE].map(titled(true));

/** The first scenario that begins with each of these words, in a local and in a shared store. */
export function pick(local, shared) {
  const among = (scenarios) => (words) => ({ ...scenarios.find(({ run }) => run.startsWith(words)), core: false });
  return [...local.map(among(LOCAL)), ...shared.map(among(SHARED))];
}
