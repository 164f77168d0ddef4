// isomorphic-git compresses in JavaScript so that it can run in a browser. Node's zlib is many times quicker.
import { deflateSync, inflateSync } from 'node:zlib';

// Most objects are small, and setting up zlib's usual buffers would cost more than compressing them.
const SMALL = 4096;
const SMALL_BUFFERS = { memLevel: 4, windowBits: 12, chunkSize: SMALL };

/** A loose object only ever lives in memory here, on its way into a pack. */
function isLooseObject(bytes) {
  return /^(blob|tree|commit) \d+\0/.test(String.fromCharCode(...bytes.subarray(0, 16)));
}

export default {
  deflate: (bytes) =>
    deflateSync(bytes, { level: isLooseObject(bytes) ? 0 : 1, ...(bytes.length < SMALL && SMALL_BUFFERS) }),
  inflate: (bytes) => inflateSync(bytes, bytes.length < SMALL ? { chunkSize: SMALL } : {}),
};
