// What isomorphic-git looks for in a browser. Node has both, but they take 30 ms to load and are slow to use.
import { createHash } from 'node:crypto';

export const CompressionStream = undefined;
export const crypto = { subtle: { digest: async (_algorithm, bytes) => createHash('sha1').update(bytes).digest() } };
