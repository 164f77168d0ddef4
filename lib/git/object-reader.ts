// Reads objects one after another through a single git process, for callers that learn from each what to read next.
import { PassThrough } from 'node:stream';
import { storageError } from '../errors.js';
import { complaintOf, type Git } from './git.js';
import { peekObjects } from './objects.js';

/** The bytes of an object. Throws if the repository lacks it. */
export type ReadObject = (oid: string) => Promise<Buffer>;

interface Request {
  resolve: (bytes: Buffer) => void;
  reject: (error: unknown) => void;
}

interface Batch {
  read: ReadObject;
  end: () => Promise<void>;
}

/**
 * Lends `work` a reader, which starts git only when it is asked for an object that is not loose. A partial clone may
 * fetch the objects that it lacks.
 */
export async function withObjectReader<Result>(git: Git, work: (read: ReadObject) => Promise<Result>): Promise<Result> {
  let batch: Batch | undefined;
  let isOver = false;
  try {
    return await work(async (oid) => {
      // After one read has failed, others that were under way must not start a process that nobody would end.
      if (isOver) throw storageError('git cat-file has ended');
      const [loose] = (!batch && peekObjects(git, [oid])) || [];
      if (loose) return loose.bytes;
      batch ??= startBatch(git);
      return batch.read(oid);
    });
  } finally {
    isOver = true;
    await batch?.end();
  }
}

function startBatch(git: Git): Batch {
  const input = new PassThrough();
  const waiting: Request[] = [];
  let failure: unknown;
  const ended = git
    .run(['cat-file', '--batch'], { input, onOutput: answering(waiting), network: true })
    .then((result) => storageError(`git cat-file failed: ${complaintOf(result)}`))
    .catch((error: unknown) => error)
    .then((error) => {
      failure = error;
      for (const request of waiting.splice(0)) request.reject(error);
    });
  return {
    read: (oid) =>
      new Promise((resolve, reject) => {
        if (failure) return reject(failure);
        waiting.push({ resolve, reject });
        input.write(`${oid}\n`);
      }),
    end: () => {
      input.end();
      return ended;
    },
  };
}

/** Parses git's output as it arrives, and gives each whole object to the oldest request. */
function answering(waiting: Request[]): (chunk: Buffer) => void {
  let chunks: Buffer[] = [];
  let lacking = 0;
  return (chunk) => {
    chunks.push(chunk);
    lacking -= chunk.length;
    if (lacking > 0) return;
    let output = Buffer.concat(chunks);
    for (let newline = output.indexOf(10); newline >= 0; newline = output.indexOf(10)) {
      const header = output.toString('latin1', 0, newline);
      const size = / (\d+)$/.exec(header)?.[1];
      const end = size === undefined ? newline : newline + 1 + Number(size);
      lacking = end + 1 - output.length;
      if (lacking > 0) break;
      if (size === undefined) waiting.shift()?.reject(storageError(`git cat-file failed: ${header}`));
      else waiting.shift()?.resolve(output.subarray(newline + 1, end));
      output = output.subarray(end + 1);
    }
    chunks = [output];
  };
}
