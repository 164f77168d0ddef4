// Loaded with `node --require`, ahead of the shipped program. It numbers each effect of the program in the file that
// CRASH_TRACE names, and at the step that CRASH_FAULT names it makes the effect fail, or kills the process group.
const childProcess = require('node:child_process');
const fs = require('node:fs');
const { tmpdir } = require('node:os');

const fault = JSON.parse(process.env.CRASH_FAULT ?? '{}');
const trace = fs.openSync(process.env.CRASH_TRACE, 'w');
const record = (event) => fs.writeSync(trace, `${JSON.stringify(event)}\n`);

/** Any other git command counts as a write, so a new one is struck in every way until someone lists it here. */
const GIT_READ = new RegExp(
  '^(cat-file|check-|diff|for-each-ref|log|ls-|merge-base|remote|rev-|status|version|worktree list|notes \\S+ list' +
    '|handoff --version|hook list|reflog exists|config (.* )?(--get|--type)|symbolic-ref (?!-m)|hash-object (?!-w))',
);
const NO_SPACE = 'No space left on device';
let steps = 0;
let lastLabel = '';

/** Says when the fault strikes this step: 'before', 'during', 'after' or not at all. */
function begin(kind, label, scratch) {
  const moment = ++steps === fault.step ? fault.moment : undefined;
  lastLabel = label;
  record({ step: steps, kind, label, scratch, struck: moment !== undefined });
  return moment;
}

function strike(syscall) {
  if (fault.effect === 'kill') process.kill(-process.pid, 'SIGKILL');
  throw Object.assign(new Error(`ENOSPC: ${NO_SPACE.toLowerCase()}, ${syscall}`), { code: 'ENOSPC', syscall });
}

const pathsByDescriptor = new Map();
const isDraft = (path) => path.endsWith('.tmp');
/** Ids differ from run to run, and with them the calls that store a batch of loose objects. So its first rename is its only step. */
const isObject = (path) => /\/objects\/[0-9a-f]{2}(\/\w+)?$/.test(path);
/** Only a command's first run saves bytecode, and test/faults/bytecode.test.ts damages that. */
const isBytecode = (path) => path.includes('/dist/.cache');
const isStep = (name, path) => (isObject(path) ? name === 'renameSync' && !isObject(lastLabel) : !isBytecode(path));
/** Node's own functions call each other, and only the outermost call is a step. */
let nested = false;

/** `changes` says whether a call would have any effect on the path in argument number `target`. */
function wrap(name, { target = 0, changes = () => true, tear } = {}) {
  const original = fs[name];
  fs[name] = (...args) => {
    if (nested) return original(...args);
    nested = true;
    try {
      const path = pathsByDescriptor.get(args[target]) ?? String(args[target]);
      const kind = tear && !isDraft(path) ? 'write' : 'file';
      const moment =
        isStep(name, path) && changes(path, ...args) && begin(kind, `${name} ${path}`, path.startsWith(tmpdir()));
      if (moment === 'during') tear(original, ...args);
      if (moment === 'before' || moment === 'during') strike(name);
      const result = original(...args);
      if (name === 'openSync') pathsByDescriptor.set(result, path);
      if (moment === 'after') strike(name);
      return result;
    } finally {
      nested = false;
    }
  };
}

const exists = (path) => fs.existsSync(path);
wrap('writeFileSync', { tear: (write, file, data, options) => write(file, data.slice(0, data.length >> 1), options) });
wrap('openSync', { changes: (path, _, flags) => /^[wa]/.test(flags) && !isDraft(path) });
wrap('mkdirSync', { changes: (path) => !exists(path) });
for (const name of ['rmSync', 'rmdirSync', 'unlinkSync']) wrap(name, { changes: exists });
for (const name of ['renameSync', 'linkSync', 'symlinkSync', 'copyFileSync']) wrap(name, { target: 1 });
for (const name of ['appendFileSync', 'chmodSync', 'mkdtempSync', 'truncateSync']) wrap(name);

const { spawn, spawnSync } = childProcess;
childProcess.spawn = (program, args, options) => {
  const child = program === 'git' ? spawnGit(args, options) : spawn(program, args, options);
  if (options?.detached) record({ group: child.pid });
  return child;
};

/** The program blocks only on a git that reads. */
childProcess.spawnSync = (program, args, options) =>
  program === 'git' && begin('read', `git ${commandOf(args)}`, false)
    ? spawnSync('sh', ['-c', 'kill -KILL $$'], options)
    : spawnSync(program, args, options);

function commandOf(args) {
  return args.slice(args.findIndex((arg, index) => !arg.startsWith('-') && args[index - 1] !== '-c')).join(' ');
}

function spawnGit(args, options) {
  const command = commandOf(args);
  const scratch = [options.cwd, options.env.GIT_OBJECT_DIRECTORY].some((path) => path?.startsWith(tmpdir()));
  const isRead = GIT_READ.test(command);
  const moment = begin(isRead ? 'read' : 'git', `git ${command}`, scratch);
  if (!moment) return spawn('git', args, options);
  const shell = (script) => spawn('sh', ['-c', script, 'sh', ...args], options);
  if (isRead) return shell('kill -KILL $$');
  if (fault.effect === 'fail') {
    if (moment === 'before') return shell(`echo 'fatal: ${NO_SPACE}' >&2; exit 128`);
    return shell('git "$@" >/dev/null 2>&1; kill -KILL $$');
  }
  if (moment === 'before') strike();
  if (moment === 'after') return spawn('git', args, options).on('exit', () => strike());
  const env = { ...options.env, CRASH_GROUP: String(process.pid) };
  return spawn('git', ['-c', `core.hooksPath=${__dirname}/hooks`, ...args], { ...options, env });
}
