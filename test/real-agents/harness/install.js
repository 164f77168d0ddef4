// Installs the pinned agent programs. Plain JavaScript, because run.js needs it before vitest starts.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

// An install script runs only for a package that puts its binary in place with one.
const PINNED = {
  claude: { package: '@anthropic-ai/claude-code', version: '2.1.358', needsScripts: true },
  codex: { package: '@openai/codex', version: '0.177.3' },
  pi: { package: '@earendil-works/pi-coding-agent', version: '1.10.0' },
  gemini: { package: '@google/gemini-cli', version: '0.72.0' },
  opencode: { package: 'opencode-ai', version: '1.19.5', needsScripts: true },
  copilot: { package: '@github/copilot', version: '1.0.102' },
};
const PI_NODE_VERSION = '22.22.3';

/** Holds the programs between runs. They are executed, so a folder that another user planted is refused. */
function cacheFolder() {
  const folder = resolve(process.env.HANDOFF_TEST_AGENTS_DIR || join(tmpdir(), `handoff-agents-${process.getuid()}`));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (statSync(folder).uid !== process.getuid()) {
    throw new Error(`${folder} belongs to another user. Set HANDOFF_TEST_AGENTS_DIR to a folder of your own.`);
  }
  return folder;
}

/** Fills a folder unless an earlier run finished doing so. An interrupted install starts again from nothing. */
function installOnce(folder, command, args) {
  const marker = join(folder, '.installed');
  if (existsSync(marker)) return;
  rmSync(folder, { recursive: true, force: true });
  console.error(`Installing into ${folder}`);
  const { status, error } = spawnSync(command, args, { stdio: ['ignore', 2, 2] });
  if (status !== 0) throw new Error(`${command} ${args.join(' ')} failed: ${error?.message ?? `exit ${status}`}`);
  writeFileSync(marker, '');
}

function runsPi(node) {
  const { stdout } = spawnSync(node, ['-p', 'process.versions.node'], { encoding: 'utf8' });
  const [major, minor] = (stdout ?? '').split('.').map(Number);
  return major > 22 || (major === 22 && minor >= 19);
}

function nodeForPi(cache) {
  const given = process.env.HANDOFF_TEST_PI_NODE;
  if (given) {
    if (!runsPi(given)) throw new Error(`HANDOFF_TEST_PI_NODE (${given}) is not Node 22.19 or later.`);
    return resolve(given);
  }
  if (runsPi(process.execPath)) return process.execPath;
  const folder = join(cache, `node-${PI_NODE_VERSION}`);
  const channel = ['--override-channels', '-c', 'conda-forge'];
  try {
    installOnce(folder, 'micromamba', ['create', '-qy', '-p', folder, ...channel, `nodejs=${PI_NODE_VERSION}`]);
  } catch (error) {
    throw new Error(
      'Pi needs Node 22.19 or later. Set HANDOFF_TEST_PI_NODE to the path of such a node, ' +
        `or install micromamba so that one can be fetched from conda-forge.\n${error.message}`,
    );
  }
  return join(folder, 'bin', 'node');
}

/** Returns, for each agent, the words that start it. HANDOFF_TEST_AGENTS can name some of them, with commas between. */
export function installAgents() {
  const cache = cacheFolder();
  const install = (name) => {
    const { package: pkg, version, needsScripts } = PINNED[name];
    const folder = join(cache, `${name}-${version}`);
    const flags = ['--no-audit', '--no-fund', '--loglevel=error', '--engine-strict=false'];
    const scripts = `--ignore-scripts=${!needsScripts}`;
    installOnce(folder, 'npm', ['install', '--prefix', folder, ...flags, scripts, `${pkg}@${version}`]);
    return join(folder, 'node_modules', '.bin', name);
  };
  const interpreters = {
    claude: () => [],
    codex: () => [process.execPath],
    pi: () => [nodeForPi(cache)],
    gemini: () => [process.execPath],
    opencode: () => [],
    copilot: () => [process.execPath],
  };
  const names = process.env.HANDOFF_TEST_AGENTS?.split(',') ?? Object.keys(PINNED);
  const unknown = names.find((name) => !Object.hasOwn(PINNED, name));
  if (unknown !== undefined)
    throw new Error(`HANDOFF_TEST_AGENTS names '${unknown}', which is no agent of this suite.`);
  return Object.fromEntries(names.map((name) => [name, [...interpreters[name](), install(name)]]));
}
