// Each round exports a new stage from one side, and imports it on the other.
import { join } from 'node:path';
import { bareNode, handoff, reportRatio, timeInTurns } from '../measure.js';
import { newRepository } from '../stores.js';

const ROUNDS = 11;

export default function relay() {
  const sides = ['left', 'right'].map((name) => ({ name, place: newRepository(`relay-${name}`, `home-${name}`) }));
  const steps = Array.from({ length: ROUNDS + 1 }, (_, index) => ({
    id: `stage-${index}`,
    principal: sides[index % 2].name,
    instruction: 'Improve the draft.',
  }));
  const definition = {
    task_id: 'guide',
    goal: 'Write a guide.',
    participants: ['left', 'right'],
    max_rounds: 2,
    timeout: 180,
    steps,
  };
  for (const [index, { name, place }] of sides.entries()) {
    const peer = sides[1 - index];
    const { publicKey } = JSON.parse(handoff(peer.place, ['whoami', '--json'])).data;
    handoff(place, ['init']);
    handoff(place, ['relay', 'init', '--task-file', '-', '--principal', name, '--peer', `${peer.name}=${publicKey}`], {
      input: JSON.stringify(definition),
    });
  }
  const sender = (round) => sides[round % 2].place;
  const file = (round) => join(sender(round).cwd, `export-${round}.json`);
  const input = 'A paragraph of the guide, with a name such as src/authentication/redirects.ts in it.\n'.repeat(50);
  const jobs = {
    bare: bareNode(sender(0)),
    reply: (round) => handoff(sender(round), ['relay', 'reply', 'guide', '--text-file', '-'], { input }),
    export: (round) => handoff(sender(round), ['relay', 'export', 'guide', '--output', file(round)]),
    import: (round) => handoff(sender(round + 1), ['relay', 'import', 'guide', '--input', file(round)]),
  };
  const ms = timeInTurns(jobs, ROUNDS);
  for (const verb of ['export', 'import']) reportRatio(`\`relay ${verb}\``, ms[verb], ms.bare, 8);
}
