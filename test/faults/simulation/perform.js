// Carries out one operation, records it, and checks the invariants.
import { checkInvariants } from './invariants.js';
import { PLAIN_GIT } from './plain-git.js';

/** `meddle` may give the operation a context in which something goes wrong. */
export async function perform(world, worker, verb, request = {}, meddle = (context) => context) {
  const attempt = world.begin(worker, verb, request);
  const heading = `#${attempt.number} ${worker.name} ${verb} ${describe(world, worker, request)} on '${attempt.work}'`;
  const line = world.story.push(heading) - 1;
  const context = await meddle({ ...worker.context, now: () => new Date(attempt.time) }, attempt);
  try {
    attempt.reply = await (verb in PLAIN_GIT
      ? PLAIN_GIT[verb](worker.clone)
      : worker.clone.library[verb](context, request));
  } catch (error) {
    if (!(error instanceof worker.clone.library.HandoffError)) throw error;
    attempt.error = error;
  }
  await attempt.follower;
  attempt.receipt = attempt.reply?.receipt;
  for (const id of attempt.receipt?.envelopes ?? []) if (!attempt.receipt.replayed) worker.clone.acknowledged.add(id);
  attempt.outcome = attempt.error?.code ?? ['replayed', 'provisional'].find((how) => attempt.receipt?.[how]) ?? 'ok';
  world.story[line] = `${heading}: ${attempt.outcome}`;
  world.tally.count(`verb ${request.takeover ? 'takeover' : request.repair ? 'repair' : verb}`, attempt.outcome);
  checkInvariants(world, attempt);
  if (verb === 'sync' && !attempt.error) worker.clone.sawRewind = false;
  if (attempt.outcome === 'remote-rewound') worker.clone.sawRewind = true;
  // Replies are large, and the cost of starting git grows with this process.
  attempt.reply = attempt.error = undefined;
  return attempt;
}

/** Ids differ from run to run, so a task goes by the number of the attempt that added it. */
function describe(world, { clone }, request) {
  const { tasks } = world.ledgers.of(clone).state;
  const text = JSON.stringify({ ...request, publicKey: undefined });
  return text.replace(/[0-9a-f]{40,64}/g, (id) => tasks.get(id)?.label ?? '…');
}
