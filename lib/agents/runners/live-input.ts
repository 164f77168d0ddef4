// The standard input of an agent that takes messages while it runs. A message counts as delivered only once the agent has
// echoed it. Any other is left to the next turn, so a program that reads its input in another way loses nothing.
import { randomUUID } from 'node:crypto';
import { PassThrough } from 'node:stream';
import type { LiveFormat, Transcript } from './runner.js';

/** A wrapper may read its input to the end before it starts the agent. It would wait for ever, were the input kept open. */
const FIRST_OUTPUT_MS = 5000;

export interface LiveListener {
  onDelivered(message: string): void;
  /** The input has been closed on a program that is silent, so the messages that wait need a new turn. */
  onUnreachable(): void;
}

export class LiveInput {
  private readonly listener: LiveListener;
  private readonly stream = new PassThrough();
  private format: LiveFormat | undefined;
  private readonly pending: { id: string; message: string }[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(listener: LiveListener) {
    this.listener = listener;
  }

  /** Returns the stream that the program is to read, which begins with the prompt. */
  open(format: LiveFormat, prompt: string): PassThrough {
    this.format = format;
    this.stream.write(format.lineOf(prompt, randomUUID()));
    this.timer = setTimeout(() => {
      this.close();
      if (this.pending.length > 0) this.listener.onUnreachable();
    }, FIRST_OUTPUT_MS).unref();
    return this.stream;
  }

  /** False unless the input is open. */
  send(message: string): boolean {
    if (!this.format || this.stream.writableEnded) return false;
    const id = randomUUID();
    this.pending.push({ id, message });
    this.stream.write(this.format.lineOf(message, id));
    return true;
  }

  /** Call it whenever the agent's output has been read. The agent exits only once its input is closed. */
  follow({ session, echoed = [], end }: Transcript): void {
    if (session) clearTimeout(this.timer);
    while (this.pending[0] && echoed.includes(this.pending[0].id)) {
      this.listener.onDelivered(this.pending[0].message);
      this.pending.shift();
    }
    if (end) this.close();
  }

  close(): void {
    clearTimeout(this.timer);
    this.stream.end();
  }
}
