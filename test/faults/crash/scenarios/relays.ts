// A relay, seen from its writer's side.
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import * as handoff from '../../../../lib/index.js';
import { exported, GUIDE, pin, scripted, sideOf } from '../../../support/relay.js';

const TOKEN = 'a-token-for-tests';

async function sides({ box, repo }) {
  const peer = box.repo('peer', 'peer');
  await handoff.init(await peer.connect());
  return [await sideOf(repo, 'writer'), await sideOf(peer, 'reviewer')];
}

async function pinned(scene) {
  const [writer, reviewer] = await sides(scene);
  await pin(writer, reviewer);
  await pin(reviewer, writer);
  scene.repo.write('reply', 'A draft\n');
  scene.repo.write('token', TOKEN);
  return [writer, reviewer];
}

async function drafted(scene) {
  const [writer, reviewer] = await pinned(scene);
  await handoff.replyToStage(writer.context, { text: 'The first draft' });
  return [writer, reviewer];
}

async function reviewed(scene) {
  const [writer, reviewer] = await drafted(scene);
  await handoff.importRelay(reviewer.context, { document: await exported(writer) });
  await handoff.replyToStage(reviewer.context, { text: 'A review' });
  scene.repo.write('review.json', JSON.stringify(await exported(reviewer)));
}

async function taskFile(scene) {
  const [, reviewer] = await sides(scene);
  scene.repo.write('task.json', JSON.stringify(GUIDE));
  return { key: reviewer.publicKey };
}

async function withRunner(scene) {
  const [writer] = await pinned(scene);
  await scripted(writer, 'echo "A draft"');
  writer.write('runs.log', '');
}

async function checkpoint(world) {
  return { checkpoint: (await handoff.relayCheckpoint(await world.connect())).checkpoint?.text };
}

async function peerServing(scene) {
  const [, reviewer] = await drafted(scene);
  const { url, close } = await handoff.serveRelay(reviewer.context, { port: 0, token: TOKEN });
  onTestFinished(close);
  return { url };
}

function peerOf({ box }) {
  return box.folder('peer', 'peer').connect('reviewer');
}

async function stagesAtPeer(world) {
  return { 'stages at the peer': (await handoff.exportRelay(await peerOf(world))).document.stages.length };
}

/** The peer sends its review to the server, which is then stopped. */
async function sendReview({ child }, world) {
  const { url } = JSON.parse((await once(child.stdout, 'data'))[0]).data ?? {};
  if (!url) return false;
  const sent = await handoff.sendRelay(await peerOf(world), { url, token: TOKEN }).catch(() => undefined);
  child.kill('SIGINT');
  return sent !== undefined;
}

export const RELAYS = [
  { run: 'relay init --task-file task.json --principal writer --peer reviewer=$key', arrange: taskFile },
  { run: 'relay reply guide --text-file reply', arrange: pinned, observe: checkpoint },
  {
    run: 'relay next guide --yes',
    arrange: withRunner,
    observe: checkpoint,
    outcome: 'file repo/runs.log',
    mayStayUnknown: true,
  },
  { run: 'relay import guide --input review.json', arrange: reviewed },
  { run: 'relay checkpoint guide --text-file reply', arrange: drafted, observe: checkpoint },
  { run: 'relay export guide --output draft.json', arrange: drafted, refusesRepeat: 'file-exists' },
  { run: 'relay deliverable guide --output guide.md', arrange: drafted, refusesRepeat: 'file-exists' },
  {
    run: 'relay send guide --url $url --token-file token',
    arrange: peerServing,
    observe: stagesAtPeer,
    outcome: 'stages at the peer',
  },
  { run: 'relay serve guide --port 0 --token-file token', arrange: reviewed, talk: sendReview, leavesNoReceipt: true },
];
