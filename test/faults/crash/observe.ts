// What a user can see of a world, as named parts that are equal whenever the same things have happened.
import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as handoff from '../../../lib/index.js';
import { LEDGER } from '../../support/sharing.js';
import { filesIn, TIMES } from './disk.js';
import { BYSTANDER } from './world.js';

const REPORTS = 'refs/handoff/reports';
/** Of a git folder, only the config, the hooks and the agent's memory are the user's own. */
const INTERNAL = /\.git\/(?!config$|hooks|handoff$|handoff\/(memory|reports(?!-reviewed)))|\.tmp$/;

/** The part 'ledger' is the one that decides: the home remote's, or else the clone's. */
export async function observe(world, scenario) {
  const here = refsOf(world.repo);
  const home = world.remote && refsOf(world.remote);
  const parts = {
    ...named('file', filesOf(world.box.path)),
    ...named('ref', here.refs),
    ...named('remote ref', home?.refs ?? []),
    ledger: (home ?? here).commands(),
    ...(here.refs.has(LEDGER) && (await storeOf(await world.connect()))),
    ...(await scenario.observe?.(world)),
  };
  return Object.fromEntries(Object.entries(parts).map(([name, value]) => [steady(name), steady(String(value))]));
}

async function storeOf(context) {
  const { problems, reports } = await handoff.verify(context);
  const { entries } = await handoff.log(context, { limit: 0 });
  const history = entries.filter(({ type, task }) => !(type === 'note' && task === BYSTANDER));
  return {
    problems: problems.map(({ code }) => code),
    'unreadable reports': reports.unavailable + reports.corrupt,
    log: history.map(({ type, task, setAside }) => `${type} ${task} ${setAside ?? ''}`).join('\n'),
  };
}

/** Notes are left out: they are derived, and may lag until the next sync. */
function refsOf(place) {
  const names = place.git('for-each-ref', '--format=%(refname)', 'refs/handoff/', 'refs/heads/').split('\n');
  const contentOf = (name) => (name === REPORTS ? place.git('ls-tree', '-r', '--name-only', name) : 'present');
  const subjects = () => (names.includes(LEDGER) ? place.git('log', '--format=%s', LEDGER).split('\n') : []);
  return {
    refs: new Map(names.map((name) => [name, contentOf(name)])),
    commands: () => subjects().filter((subject) => !(/^note/i.test(subject) && subject.includes(BYSTANDER))),
  };
}

function filesOf(root) {
  return [...filesIn(root, INTERNAL)].map((path) => {
    const [bytes, { mode }] = [readFileSync(join(root, path)), statSync(join(root, path))];
    return [path, `${(mode & 0o777).toString(8)} ${isWholeBundle(bytes) ? 'a bundle' : bytes}`];
  });
}

/** A bundle's pack ends with its own digest. */
function isWholeBundle(bytes) {
  const pack = bytes.subarray(bytes.indexOf('\n\nPACK') + 2);
  return createHash('sha1').update(pack.subarray(0, -20)).digest().equals(pack.subarray(-20));
}

function named(kind, entries) {
  return Object.fromEntries([...entries].map(([name, value]) => [`${kind} ${name}`, value]));
}

/** Takes out what differs from run to run: times, ids, keys and signatures. */
function steady(text) {
  return text
    .replace(TIMES, 'TIME')
    .replace(/\b[0-9a-f]{2}\/[0-9a-f]{2}\/|\b[0-9a-f]{6,}\b/g, '#')
    .replace(/(?<=SHA256:|SIGNATURE-----|PRIVATE KEY-----)(\\n|[\w+/=\n])+/g, '…');
}
