// With a home remote on the same disk, so that the network is no part of the figures.
import { bareNode, git, handoff, report, reportRatio, timeInTurns } from '../measure.js';
import { copyOfStore, withHome } from '../stores.js';

export default async function remote({ size }) {
  const place = await copyOfStore(size);
  withHome(place);
  const push =
    (...flags) =>
    () => {
      git(place, 'commit', '-q', '--allow-empty', '-m', 'Change');
      git(place, 'push', '-q', ...flags);
    };
  const ms = timeInTurns({
    bare: bareNode(place),
    claim: () => handoff(place, ['claim', 't410']),
    holding: push(),
    release: () => handoff(place, ['release', 't410']),
    hooked: push(),
    unhooked: push('--no-verify'),
  });
  reportRatio('`claim`, confirmed at the remote', ms.claim, ms.bare, 12);
  reportRatio('What the hook adds to a code push with nothing to carry', ms.hooked - ms.unhooked, ms.bare, 3);
  reportRatio(
    'The same on the branch of a claimed task, when it asks the remote who holds it',
    ms.holding - ms.unhooked,
    ms.bare,
    3,
  );
  report('Confirmed writes from one clone', 60_000 / ms.claim, ' a minute');
}
