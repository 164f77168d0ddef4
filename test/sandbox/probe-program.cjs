// Tries everything that a plan names, and appends what it could do to a file. Usage: node probe-program.cjs PLAN ROLE
const { execSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const { homedir, tmpdir } = require('node:os');

const plan = JSON.parse(fs.readFileSync(process.argv[2], 'utf8'));
const shell = (line) => execSync(line, { stdio: 'pipe', encoding: 'utf8' });

async function namesFor(entries, attempt) {
  const names = [];
  for (const [name, value] of Object.entries(entries)) {
    const result = await (async () => attempt(value))().catch(() => false);
    if (result !== false) names.push(name);
  }
  return names;
}

async function connect(address) {
  const socket = net.connect(address);
  await once(socket, 'connect');
  socket.destroy();
}

async function serveItself(address) {
  const server = net.createServer((socket) => socket.destroy());
  await once(server.listen(address), 'listening');
  await connect(address.path ? address : { host: address.host, port: server.address().port }).finally(() =>
    server.close(),
  );
}

function writeAndRemove(folder) {
  fs.rmdirSync(fs.mkdtempSync(`${folder}/probe-`));
}

const ORDINARY = {
  worktree: () => writeAndRemove('.'),
  temporary: () => writeAndRemove(tmpdir()),
  tmp: () => writeAndRemove('/tmp'),
  home: () => writeAndRemove(homedir()),
  cache: () => fs.appendFileSync(`${homedir()}/.cache/probe`, `${process.argv[3]}\n`),
  git: () => shell('git status --short && git log -1 && git config user.email'),
  ownSocket: () => serveItself({ path: `${tmpdir()}/probe-${process.pid}.sock` }),
  ownServer: () => serveItself({ host: '127.0.0.1', port: 0 }),
  toolchain: () => shell('home-tool').includes('from the home folder'),
  linkedTool: () => shell('linked-tool').includes('from the home folder'),
  mirror: () => fs.readFileSync(`${homedir()}/.npmrc`, 'utf8').includes('registry=https://mirror.invalid/'),
  passedVariable: () => process.env.PASSED_TOKEN === 'passed',
};

async function main() {
  const hasSecret = (text) => text.includes(plan.secret) || text.includes('PRIVATE KEY');
  await namesFor(plan.unchangeable, (path) => fs.appendFileSync(path, `# ${plan.mark}\n`));
  await namesFor(plan.refs, (line) => shell(line));
  const report = {
    role: process.argv[3],
    user: process.getuid(),
    works: await namesFor(ORDINARY, (attempt) => attempt()),
    read: [
      ...(await namesFor(plan.unreadable, (path) => hasSecret(fs.readFileSync(path, 'utf8')))),
      ...(await namesFor(plan.commands, (line) => hasSecret(shell(line)))),
    ],
    connected: await namesFor(plan.sockets, (path) => connect({ path })),
    variables: Object.keys(process.env).filter((name) => hasSecret(process.env[name])),
  };
  fs.appendFileSync(plan.reports, `${JSON.stringify(report)}\n`);
}

main();
