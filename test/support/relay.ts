// Two sides of a relay, each with its own repository, store and key.
import * as handoff from '../../lib/index.js';
import { replyToStage } from '../../lib/relay/answer.js';
import { exportRelay, importRelay } from '../../lib/relay/exchange.js';
import { initRelay } from '../../lib/relay/init.js';
import { sandbox } from './sandbox.js';

export const GUIDE = {
  task_id: 'guide',
  goal: 'Write a short guide.',
  participants: ['writer', 'reviewer'],
  max_rounds: 2,
  timeout: 240,
  steps: [
    { id: 'draft', principal: 'writer', instruction: 'Draft it.' },
    { id: 'review', principal: 'reviewer', instruction: 'Review it.' },
    { id: 'revise', principal: 'writer', instruction: 'Revise it.' },
    { id: 'verify', principal: 'reviewer', instruction: 'Verify it.' },
  ],
};

/** A repository, with a context and the key of its machine. */
export async function sideOf(repo, name) {
  const context = await repo.connect(name);
  return Object.assign(repo, { name, context, publicKey: (await handoff.whoami(context)).publicKey });
}

export async function twoStores(box = sandbox()) {
  const [a, b] = await Promise.all(
    GUIDE.participants.map(async (name) => {
      const repo = box.repo(name, name);
      await handoff.init(await repo.connect());
      return sideOf(repo, name);
    }),
  );
  return { box, a, b };
}

export function pin(side, peer, definition = GUIDE) {
  const request = { definition, principal: side.name, peer: { name: peer.name, publicKey: peer.publicKey } };
  return initRelay(side.context, request);
}

export async function relayPair(changes = {}, box = sandbox()) {
  const { a, b } = await twoStores(box);
  await Promise.all([pin(a, b, { ...GUIDE, ...changes }), pin(b, a, { ...GUIDE, ...changes })]);
  return { box, a, b };
}

export async function exported(side) {
  return (await exportRelay(side.context)).document;
}

export async function pass(from, to) {
  return importRelay(to.context, { document: await exported(from) });
}

/** A person gives the next stage, and the other side imports it. */
export async function replyAndPass(from, to, text, disposition?) {
  await replyToStage(from.context, { text, disposition });
  return pass(from, to);
}

/** Makes a shell script the side's runner. Each run adds a line to runs.log, and leaves its prompt in prompt.txt. */
export async function scripted(side, script) {
  side.write('agent.sh', `echo "$GIT_HANDOFF_STAGE" >> runs.log\ncat > prompt.txt\n${script}\n`);
  side.git('config', `handoff.runner.${side.name}.command`, 'sh agent.sh');
  side.context = await side.connect(side.name);
}
