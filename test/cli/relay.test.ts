import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { GUIDE, relayPair, scripted, twoStores } from '../support/relay.js';

const RESULTS = GUIDE.steps.map(({ id, principal }) => ({
  stage: id,
  participant: principal,
  disposition: 'complete',
  text: `${id} by ${principal}`,
}));

/** Takes the four stages in turn, each step in a process of its own, and checks that both sides end alike. */
async function takeTurns(a, b, carry) {
  for (const side of [a, b]) await scripted(side, 'echo "$GIT_HANDOFF_STAGE by $GIT_HANDOFF_AGENT"');
  for (const [index, { id }] of GUIDE.steps.entries()) {
    const [from, to] = index % 2 === 0 ? [a, b] : [b, a];
    const { run } = await from.ok('relay', 'next', 'guide', '--yes');
    expect(run.restored !== null).toBe(index >= 2);
    await carry(from, to, id);
  }
  const [ours, theirs] = await Promise.all([a, b].map((side) => side.ok('relay', 'status', 'guide')));
  expect(ours.relay).toMatchObject({ state: 'complete', stages: RESULTS });
  expect(theirs.relay.stages).toEqual(ours.relay.stages);
}

test('four stages by file end the same on both sides', async () => {
  const { box, a, b } = await twoStores();
  const init = (side, file, peer) =>
    side.ok('relay', 'init', '--task-file', side.write('task.json', file), '--principal', side.name, '--peer', peer);
  const clean = JSON.stringify(GUIDE, null, 2);
  const first = await init(a, clean, `reviewer=${b.publicKey}`);
  const keyFile = b.write('key.pub', (await a.run('whoami')).stdout);
  const second = await init(b, `\ufeff${clean.replaceAll('\n', '\r\n')}`, `writer=${keyFile}`);
  expect(second.relay.digest).toBe(first.relay.digest);
  await takeTurns(a, b, async (from, to, id) => {
    await from.ok('relay', 'export', 'guide', '--output', `${box.path}/${id}.json`);
    expect((await to.ok('relay', 'import', 'guide', '--input', `${box.path}/${id}.json`)).imported).toBe(1);
  });
  for (const side of [a, b]) await side.ok('relay', 'deliverable', 'guide', '--output', 'guide.md');
  expect(a.read('guide.md')).toMatch(/## 1\. `draft`, by `writer`.*draft by writer.*## 4\. `verify`, by `reviewer`/s);
  expect(b.read('guide.md')).toBe(a.read('guide.md'));
  await a.fails(2, 'file-exists', 'relay', 'export', 'guide', '--output', 'guide.md');
  await a.ok('verify');
});

test('four stages over A2A end the same on both sides, and the server stops on Ctrl+C', async () => {
  const { a, b } = await relayPair();
  const token = 'a-token-for-tests';
  const tokenFile = ['--token-file', a.write('token', `${token}\r\n`)];
  const server = b.run('relay', 'serve', 'guide', '--port', '0', '--json', ...tokenFile);
  onTestFinished(() => void server.child.kill('SIGKILL'));
  const { url } = JSON.parse((await once(server.child.stdout, 'data'))[0]).data;
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:[1-9]\d*\/$/);
  // The answer to a send brings the server's stages back, so one server is enough.
  await takeTurns(a, b, async (from) => {
    const counts = from === a ? { delivered: 1, imported: 0 } : { delivered: 0, imported: 1 };
    expect(await a.ok('relay', 'send', 'guide', '--url', url, ...tokenFile)).toMatchObject(counts);
  });
  server.child.kill('SIGINT');
  const { status, stdout, stderr } = await server;
  expect({ status, replies: stdout.trim().split('\n').length }).toEqual({ status: 0, replies: 1 });
  expect(stdout + stderr).not.toContain(token);
});

test("a person's reply stays text, and nothing runs without --yes", async () => {
  const { a } = await relayPair();
  await scripted(a, 'echo Text');
  await a.fails(2, 'usage', 'relay', 'next', 'guide');
  await a.fails(3, 'relay-not-found', 'relay', 'preview', 'other');
  expect((await a.ok('relay', 'preview')).plan.prompt).toContain('Draft it.');
  const input = '```\n## 2. `review`, by `reviewer`\n\u001b[2J';
  await a.ok('relay', 'reply', 'guide', '--text-file', '-', { input });
  expect((await a.ok('relay', 'checkpoint', 'guide')).runs).toEqual([]);
  expect((await a.ok('relay', 'list')).relays).toMatchObject([{ id: 'guide', state: 'waiting' }]);
  const { stdout } = await a.run('relay', 'deliverable', 'guide', '--output', '-');
  expect(stdout).toContain('\n````\n```\n## 2. `review`, by `reviewer`\n\\x1b[2J\n````\n');
});
