// Keeps a run's table at the foot of a terminal, with the events scrolling above it.
import { createLogUpdate } from 'log-update';
import { liveTable, type RunState } from '../views/run-text.js';
import type { Output } from './output.js';

const REDRAW_MS = 1000;

export class LiveTable {
  private readonly output: Output;
  private readonly area = createLogUpdate(process.stdout, { showCursor: true });
  private timer: NodeJS.Timeout | undefined;
  private draw: (() => void) | undefined;

  constructor(output: Output) {
    this.output = output;
  }

  follow(state: () => RunState): void {
    const { output } = this;
    this.draw = (): void => this.area(`\n${output.styled(liveTable(state(), Date.now(), output.columns))}`);
    this.timer = setInterval(this.draw, REDRAW_MS).unref();
    // The work must still be saved when the terminal has been closed.
    process.stdout.on('error', () => this.stop());
  }

  above(print: () => void): void {
    if (this.draw) this.area.clear();
    print();
    this.draw?.();
  }

  close(): void {
    if (this.draw) this.area.clear();
    this.stop();
  }

  private stop(): void {
    clearInterval(this.timer);
    this.draw = undefined;
  }
}
