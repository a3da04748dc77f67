import type { RequestListener } from 'node:http';
import https from 'node:https';
import { generate } from 'selfsigned';
import { TESTNET } from '../network.js';

/** Answers for testnet's public relay and mirror, whose names our browser resolves to it. That browser takes any certificate. */
export async function reroutedServer(relay: RequestListener, mirror: RequestListener): Promise<https.Server> {
  const { private: key, cert } = await generate([{ name: 'commonName', value: 'localhost' }], {
    keyType: 'ec',
    algorithm: 'sha256',
  });
  return https.createServer({ key, cert }, (request, response) =>
    (request.headers.host === new URL(TESTNET.relay!).host ? relay : mirror)(request, response),
  );
}
