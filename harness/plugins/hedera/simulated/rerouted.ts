import http2, { type Http2SecureServer, type Http2ServerRequest, type Http2ServerResponse } from 'node:http2';
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { generate } from 'selfsigned';
import { TESTNET } from '../network.js';

interface Listeners {
  relay: RequestListener;
  web: RequestListener;
  grpc(request: Http2ServerRequest, response: Http2ServerResponse): void;
}

/** Answers over TLS for testnet's public addresses. What is rerouted to it takes any certificate. */
export async function reroutedServer({ relay, web, grpc }: Listeners): Promise<Http2SecureServer> {
  const { private: key, cert } = await generate([{ name: 'commonName', value: 'localhost' }], {
    keyType: 'ec',
    algorithm: 'sha256',
  });
  return http2.createSecureServer({ key, cert, allowHTTP1: true }, (request, response) => {
    const { host, ':authority': authority = host, 'content-type': type = '' } = request.headers;
    if (/^application\/grpc(\+|$)/.test(type)) return grpc(request, response);
    const serve = authority?.split(':')[0] === new URL(TESTNET.relay!).host ? relay : web;
    serve(request as unknown as IncomingMessage, response as unknown as ServerResponse);
  });
}
