import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { ErrorStatus, ModelRequest, Script, Step } from './script.js';
import type { Protocol } from './wire/protocol.js';

/** A model on loopback that follows a script. */
export class MockModel {
  /** What the model was sent since the last `play`, retries included. */
  requests: ModelRequest[] = [];
  /** Why the script could not be followed: it ran out, or one of its functions threw. */
  faults: unknown[] = [];
  #steps: Script = [];
  #server = createServer((request, response) => void this.#serve(request, response));

  private constructor(private readonly protocol: Protocol) {}

  static async start(protocol: Protocol): Promise<MockModel> {
    const model = new MockModel(protocol);
    await once(model.#server.listen(0, '127.0.0.1'), 'listening');
    return model;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** Replaces the script and starts a new record. */
  play(script: Script): void {
    this.#steps = [...script];
    this.requests = [];
    this.faults = [];
  }

  async close(): Promise<void> {
    this.#server.close();
    this.#server.closeAllConnections(); // A stalled request would keep it open.
    await once(this.#server, 'close');
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { protocol } = this;
    if (request.url?.split('?')[0] !== protocol.path || request.method !== 'POST')
      return void response.writeHead(404).end();
    try {
      const seen = readRequest(protocol, await json(request));
      this.requests.push(seen);
      answer(response, protocol, this.#nextStep(seen));
    } catch (error) {
      this.faults.push(error);
      refuse(response, protocol, 400, String(error)); // Agents retry a 500, which would turn a mistake into a hang.
    }
  }

  #nextStep(request: ModelRequest): Step {
    const entry = this.#steps.shift();
    if (!entry) throw new Error(`The script has no step for request ${this.requests.length}.`);
    const step = typeof entry === 'function' ? entry(request) : entry;
    if ((step.kind === 'error' && !step.once) || step.kind === 'usage-limit') this.#steps.unshift(step);
    return step;
  }
}

function readRequest(protocol: Protocol, body: unknown): ModelRequest {
  const { messages, tools } = protocol.read(body as never);
  const text = messages.map((message) => message.text).join('\n');
  const toolResults = messages.filter(({ role }) => role === 'tool').map((message) => message.text);
  return { messages, text, toolResults, tools, body };
}

function answer(response: ServerResponse, protocol: Protocol, step: Step): void {
  if (step.kind === 'error') {
    refuse(response, protocol, step.status, STATUS_CODES[step.status] ?? '');
  } else if (step.kind === 'usage-limit') {
    const { body, headers } = protocol.usageLimit();
    response.writeHead(429, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  } else if (step.kind !== 'stall') {
    // Random, because a resumed conversation holds the ids of earlier runs.
    const id = randomBytes(8).toString('hex');
    const events = step.kind === 'say' ? protocol.say(step.text, id) : protocol.call(step, id);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events);
  }
}

function refuse(response: ServerResponse, protocol: Protocol, status: ErrorStatus, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify(protocol.error(status, message)));
}
