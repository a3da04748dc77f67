import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Http2ServerRequest, Http2ServerResponse } from 'node:http2';
import { buffer } from 'node:stream/consumers';

type Node = (method: string, request: Uint8Array) => Promise<Uint8Array>;

// Unary calls only. With no list of services, every method of every service gets a Hedera status for an answer.
const HEADER_BYTES = 5;
const TRAILER_FLAG = 0x80;
const UNIMPLEMENTED = '12';
const INTERNAL = '13';

function frame(flag: number, payload: Uint8Array): Buffer {
  const header = Buffer.alloc(HEADER_BYTES, flag);
  header.writeUInt32BE(payload.length, 1);
  return Buffer.concat([header, payload]);
}

async function answer(node: Node, request: IncomingMessage | Http2ServerRequest): Promise<Buffer | undefined> {
  try {
    const method = request.url?.split('/')[2] ?? '';
    return frame(0, await node(method, (await buffer(request)).subarray(HEADER_BYTES)));
  } catch {
    return undefined;
  }
}

export async function serveGrpc(node: Node, request: Http2ServerRequest, response: Http2ServerResponse): Promise<void> {
  const reply = await answer(node, request);
  response.setHeader('content-type', 'application/grpc+proto');
  response.addTrailers({ 'grpc-status': reply ? '0' : INTERNAL });
  response.end(reply ?? '');
}

export function refuseGrpc(response: Http2ServerResponse): void {
  response.setHeader('content-type', 'application/grpc+proto');
  response.addTrailers({ 'grpc-status': UNIMPLEMENTED });
  response.end();
}

export async function serveGrpcWeb(node: Node, request: IncomingMessage, response: ServerResponse): Promise<void> {
  response.setHeader('content-type', 'application/grpc-web+proto');
  response.setHeader('access-control-expose-headers', 'grpc-status, grpc-message');
  // The SDK's health check. It takes a status together with a message for an error.
  if (request.url === '/') return void response.setHeader('grpc-status', '0').end();
  const reply = await answer(node, request);
  if (reply) response.end(Buffer.concat([reply, frame(TRAILER_FLAG, Buffer.from('grpc-status:0\r\n'))]));
  else response.writeHead(200, { 'grpc-status': INTERNAL, 'grpc-message': 'The request cannot be read' }).end();
}
