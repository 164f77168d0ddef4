import { unavailable } from '../../errors.js';
import { uploadLargeFiles } from '../../git/large-files.js';
import type { Repository } from '../../git/repository.js';
import { listRemoteRefs } from '../../git/transport.js';
import type { Home } from './home.js';

/** Call it before pushing `commit`. Without its Git LFS files, no other clone could check the commit out. */
export async function pushLargeFiles(repository: Repository, home: Home, commit: string): Promise<void> {
  const complaint = await uploadLargeFiles(repository, home.remote, commit, home.timeoutMs);
  if (complaint === undefined) return;
  // Git LFS words a refusal much as it does an outage. If git itself gets an answer, waiting will not help.
  const answer = await listRemoteRefs(repository.git, home.remote, ['HEAD'], home.timeoutMs);
  if (typeof answer === 'string') throw home.unreachable(answer);
  throw unavailable('lfs-refused', `Git LFS could not upload to '${home.remote}': ${complaint}`, {
    data: { remote: home.remote, commit },
    hint: `check the host's quota and your login for Git LFS; to see its whole answer, run 'git lfs push ${home.remote} ${commit}'`,
  });
}
