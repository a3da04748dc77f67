import { once } from 'node:events';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { connectTo } from '../../harness/system/channel.js';
import { withScratch, makeSocketScratch } from '../../harness/system/scratch.js';

test('a message is one line, whichever characters a version of Node takes for the end of one', async () => {
  const message = { shown: 'a\nb\rc\u2028d\u2029e' };
  const server = net.createServer();
  onTestFinished(() => void server.close());
  async function sendIn(folder: string) {
    await once(server.listen(`${folder}/socket`), 'listening');
    const received = once(server, 'connection').then(([socket]) => text(socket));
    const channel = await connectTo(`${folder}/socket`);
    channel.send(message);
    channel.close();
    return received;
  }

  const sent = await withScratch('channel', sendIn, makeSocketScratch);

  expect(sent.match(/[\n\r\u2028\u2029]/g)).toEqual(['\n']);
  expect(JSON.parse(sent)).toEqual(message);
});
