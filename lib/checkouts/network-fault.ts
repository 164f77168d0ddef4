// Tells a command that could not reach the network from one that failed for what the change did.
import type { Failure } from './check-run.js';

/** What resolvers and package managers say. A test of the project's own has no reason to end with one of these. */
const ANY_COMMAND =
  /EAI_AGAIN|Could not resolve host|Temporary failure in name resolution|Network is unreachable|ENETUNREACH|spurious network error|Could not transfer artifact|npm (ERR!|error) network/i;
/** A failing test may well say these of its own server, so they count only in a set-up. */
const SET_UP_ONLY =
  /ENOTFOUND|ECONNRE(SET|FUSED)|ETIMEDOUT|connection (reset|refused|timed out)|socket hang up|i\/o timeout|TLS handshake timeout|\b(429 Too Many Requests|502 Bad Gateway|503 Service Unavailable|504 Gateway Time-?out)/i;
/** A command says why it gave up at the end. Earlier lines may tell of trouble that it got over. */
const TAIL_BYTES = 4000;

export function isNetworkFault({ check, isSetup }: Failure): boolean {
  const tail = check.output.subarray(-TAIL_BYTES).toString();
  return check.exitStatus !== 0 && (ANY_COMMAND.test(tail) || (isSetup && SET_UP_ONLY.test(tail)));
}
