import { once } from 'node:events';
import net from 'node:net';
import { createInterface } from 'node:readline';

/** JSON messages over a local socket, between two processes of the harness. */
export class Channel<Received, Sent> {
  /** Resolves when either end has closed it, or died. */
  readonly closed: Promise<void>;
  readonly #lines: AsyncIterator<string>;

  constructor(private readonly socket: net.Socket) {
    this.closed = new Promise((resolve) => socket.on('error', () => {}).once('close', () => resolve()));
    const lines = createInterface({ input: socket });
    this.#lines = lines[Symbol.asyncIterator]();
    void this.closed.then(() => lines.close());
  }

  get isOpen(): boolean {
    return this.socket.writable;
  }

  send(message: Sent): void {
    if (this.isOpen) this.socket.write(lineOf(message));
  }

  /** Gives undefined once it is closed. A line that a death has cut short is no message. */
  receive(): Promise<Received | undefined> {
    return this.#lines
      .next()
      .then(({ value }) => JSON.parse(value) as Received)
      .catch(() => undefined);
  }

  /** What was sent still arrives. */
  close(): void {
    this.socket.destroySoon();
  }
}

export async function connectTo<Received, Sent>(file: string): Promise<Channel<Received, Sent>> {
  const socket = net.connect(file);
  await once(socket, 'connect');
  return new Channel(socket);
}

export async function listenAt<Received, Sent>(
  file: string,
  onChannel: (channel: Channel<Received, Sent>) => void,
): Promise<net.Server> {
  const server = net.createServer((socket) => onChannel(new Channel(socket)));
  await once(server.listen(file), 'listening');
  return server;
}

/** Newer versions of Node also end a line at U+2028 and U+2029, which JSON leaves as they are. */
function lineOf(message: unknown): string {
  return `${JSON.stringify(message).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029')}\n`;
}
