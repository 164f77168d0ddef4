// isomorphic-git compresses in JavaScript so that it can run in a browser. Node's zlib is many times quicker.
import { deflateSync, inflateSync } from 'node:zlib';

export default { deflate: (bytes) => deflateSync(bytes, { level: 1 }), inflate: (bytes) => inflateSync(bytes) };
